format: 1
family: unary
doc: Functions of one array, from clamps and activation curves to conversions and byte tables.

methods:
  lanes:
    doc: The same arithmetic in every lane.
    ops: [f32_abs, f32_neg, f32_sign, f32_square, f32_sqrt, f32_rsqrt, f32_exp, f32_log, f32_sin,
          f32_cos, f32_clamp, f32_leakyrelu, f32_elu, f32_hardswish, f32_logistic, f32_tanh,
          f32_silu, f32_gelu, f32_cubicswish, f16_to_f32, f32_to_f16, bf16_to_f32, f32_to_bf16,
          s32_to_f32, f32_to_s32, f32_quantize, f32_quantize16, x8_dequantize, s16_dequantize]
  index:
    doc: One load from the table a byte.
    ops: x8_lookup
    isa: scalar
  pshufb:
    doc: Sixteen shuffles, each of a sixteenth of the table.
    ops: x8_lookup
    isa: avx2
  vpermb:
    doc: Two permutes, each of half the table.
    ops: x8_lookup
    isa: avx512vbmi
  tbl:
    doc: Four table instructions, each on a quarter of the table. AArch64 only.
    ops: x8_lookup
    isa: neon

variants:
  - {op: [f32_clamp, f32_hardswish, x8_dequantize], isa: &common [scalar, sse2, avx2, avx512skx, neon, rvv, wasmsimd], method: lanes, vectors: 4, ship: true}
  - {op: [f32_abs, f32_neg, f32_square, f32_leakyrelu, f32_quantize, f32_quantize16, s16_dequantize, f16_to_f32, bf16_to_f32, s32_to_f32],
     isa: *common, method: lanes, vectors: 2, ship: true}
  - {op: [f32_sign, f32_sqrt, f32_rsqrt, f32_to_f16, f32_to_bf16, f32_to_s32], isa: *common, method: lanes, vectors: 1, ship: true}

  # These use MulAdd, so each ISA that first brings FMA needs its own.
  - {op: [f32_logistic, f32_tanh, f32_silu, f32_gelu, f32_cubicswish],
     isa: &fusing [scalar, sse2, fma3, avx2, avx512skx, neon, neonfma, rvv, wasmsimd], method: lanes, vectors: 2, ship: true}
  - {op: [f32_exp, f32_log, f32_sin, f32_cos, f32_elu], isa: *fusing, method: lanes, vectors: 1, ship: true}

  - {op: x8_lookup, isa: scalar, method: index, vectors: 1, ship: true}
  - {op: x8_lookup, isa: avx2, method: pshufb, vectors: 1, ship: true}
  - {op: x8_lookup, isa: avx512vbmi, method: vpermb, vectors: 2, ship: true}
  - {op: x8_lookup, isa: neon, arch: aarch64, method: tbl, vectors: 2, ship: true}
