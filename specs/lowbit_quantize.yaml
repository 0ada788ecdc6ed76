format: 1
family: lowbit_quantize
doc: Quantizes a row or an image of floats by its own range, for lowbit_gemm.

methods:
  twopass: {doc: "Finds the range, then scales and rounds."}

variants:
  - {isa: [scalar, sse2, sse41, avx2, avx512skx, neon, rvv, wasmsimd], method: twopass, ship: true}
