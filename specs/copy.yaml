format: 1
family: copy
doc: Copies strided rows of bytes and pads them, for padding, slicing and concatenation.

methods:
  overlap: {doc: Whole vectors that overlap their neighbours wherever the buffers have room.}

variants:
  - {isa: [scalar, sse2, avx2, avx512skx, neon, rvv, wasmsimd], method: overlap, ship: true}
