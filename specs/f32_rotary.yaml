format: 1
family: f32_rotary
doc: Rotary embedding, which turns pairs of elements by angles that depend on their position.

methods:
  halves: {doc: One vector from each half of the row.}

variants:
  - {isa: [scalar, sse2, avx2, neon, rvv, wasmsimd], method: halves, ship: true}
