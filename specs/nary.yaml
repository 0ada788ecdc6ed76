format: 1
family: nary
doc: Functions of two or three arrays that take no parameters, such as comparisons, selection and powers.

methods:
  lanes: {doc: The same arithmetic in every lane.}

variants:
  - {op: [f32_equal, f32_notequal, f32_less, f32_lessequal, x32_select, f32_pow],
     isa: [scalar, sse2, avx2, avx512skx, neon, rvv, wasmsimd], method: lanes, ship: true}
  # This uses MulAdd, so each ISA that first brings FMA needs its own.
  - {op: f32_atan2, isa: [scalar, sse2, fma3, avx2, avx512skx, neon, neonfma, rvv, wasmsimd], method: lanes, ship: true}
