format: 1
family: f32_unpool
doc: One output row of the reverse of a max pool.
simd: [across]

methods:
  select: {doc: "It selects instead of scattering, and so writes each element once."}

variants:
  - {isa: [scalar, sse2, avx2, avx512skx, neon, wasmsimd], method: select, ship: true}
