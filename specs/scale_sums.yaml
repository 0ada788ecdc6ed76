format: 1
family: scale_sums
doc: Turns the int32 sums of a product into the real numbers that they stand for.
simd: [int]

methods:
  lanes: {doc: One column in each lane.}

variants:
  - {isa: [scalar, sse2, avx2, avx512skx, neon, rvv, wasmsimd], method: lanes, ship: true}
