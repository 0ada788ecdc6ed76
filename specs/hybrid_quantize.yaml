format: 1
family: hybrid_quantize
doc: Quantizes floats symmetrically by their largest magnitude, for hybrid convolution.

methods:
  twopass: {doc: "Finds the largest magnitude, then scales and rounds."}

variants:
  - {isa: [scalar, sse2, avx2, avx512skx, neon, wasmsimd], method: twopass, ship: true}
