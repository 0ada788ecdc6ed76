format: 1
family: unary
doc: Functions of one array, from clamps and activation curves to conversions, byte tables and softmax.

methods:
  lanes:
    doc: The same arithmetic in every lane.
    ops: [f32_clamp, f32_hardswish, f32_logistic, f32_tanh, f32_quantize, x8_dequantize]
  threepass:
    doc: Finds the maximum, stores and sums the exponentials, then scales them.
    ops: f32_softmax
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
  - {op: [f32_clamp, f32_hardswish, x8_dequantize], isa: [scalar, sse2, avx2, avx512skx, neon, wasmsimd], method: lanes, vectors: 4, ship: true}
  - {op: f32_quantize, isa: [scalar, sse2, avx2, avx512skx, neon, wasmsimd], method: lanes, vectors: 2, ship: true}
  - {op: [f32_logistic, f32_tanh], isa: [scalar, sse2, avx2, avx512skx, neon, neonfma, wasmsimd], method: lanes, vectors: 2, ship: true}
  - {op: f32_softmax, isa: [scalar, sse2, avx2, avx512skx, neon, neonfma, wasmsimd], method: threepass, vectors: 1, ship: true}

  - {op: x8_lookup, isa: scalar, method: index, vectors: 1, ship: true}
  - {op: x8_lookup, isa: avx2, method: pshufb, vectors: 1, ship: true}
  - {op: x8_lookup, isa: avx512vbmi, method: vpermb, vectors: 2, ship: true}
  - {op: x8_lookup, isa: neon, arch: aarch64, method: tbl, vectors: 2, ship: true}
