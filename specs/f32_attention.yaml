format: 1
family: f32_attention
doc: Attention in one pass over the keys, without the matrix of scores.

methods:
  summarize_mask: {doc: Notes which spans of keys a mask removes and which it leaves alone.}
  many_queries: {doc: One query to a lane; keys and values are broadcast from where they lie.}
  few_queries: {doc: The dense axis of the keys or values fills the lanes.}

variants:
  - {isa: [scalar, sse2, avx2, avx512skx, neon, rvv, wasmsimd], method: summarize_mask, queries: 1, ship: true}

  - {isa: [scalar, sse2, neon, rvv, wasmsimd], method: few_queries, queries: 1, ship: true}
  - {isa: [fma3, avx2, neonfma], method: few_queries, queries: 3, ship: true}
  - {isa: avx512skx, method: few_queries, queries: 4, ship: true}

  - {isa: scalar, method: many_queries, queries: 2, ship: true}
  - {isa: [sse2, neon, rvv, wasmsimd], method: many_queries, queries: 8, ship: true}
  - {isa: fma3, method: many_queries, queries: 12, ship: true}
  - {isa: neonfma, method: many_queries, queries: 16, ship: true}
  - {isa: avx2, method: many_queries, queries: 24, ship: true}
  - {isa: avx512skx, method: many_queries, queries: 64, ship: true}
