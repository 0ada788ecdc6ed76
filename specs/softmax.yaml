format: 1
family: softmax
doc: The softmax of each row of a matrix, and its logarithm.

methods:
  threepass: {doc: "Finds the maximum, stores and sums the exponentials, then scales them."}

variants:
  - {op: [f32_softmax, f32_logsoftmax], isa: [scalar, sse2, fma3, avx2, avx512skx, neon, neonfma, rvv, wasmsimd], method: threepass, ship: true}
  - {op: x8_softmax, isa: [scalar, sse2, avx2, avx512skx, neon, rvv, wasmsimd], method: threepass, ship: true}
