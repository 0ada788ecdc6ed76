format: 1
family: s32_top
doc: Finds the largest few of many integers.
simd: [across]

methods:
  count: {doc: "A bar thins the keys out, and each that is left counts those that beat it."}

variants:
  - {isa: [scalar, sse2, avx2, avx512skx, neon, wasmsimd], method: count, ship: true}
