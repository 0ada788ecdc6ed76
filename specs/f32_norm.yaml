format: 1
family: f32_norm
doc: Layer norm, RMS norm and their kin, for each row of a matrix or each column.

methods:
  threepass: {doc: "Finds the mean, sums the squares about it, then scales."}

variants:
  - {each: [row, column], isa: [scalar, sse2, avx2, avx512skx, neon, rvv, wasmsimd], method: threepass, together: 4, ship: true}
