format: 1
family: reduce
doc: Sums, products, maxima and their indices, for each row of a matrix or each column.

methods:
  lanes: {doc: A lane has a column or a short row; a long row is spread over the lanes.}

variants:
  - {op: [f32_sum, f32_product, f32_max, f32_argmax, x8_sum, x8_max, x8_argmax], isa: [scalar, sse2, avx2, avx512skx, neon, rvv, wasmsimd], method: lanes, vectors: 4, ship: true}
