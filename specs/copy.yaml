format: 1
family: copy
doc: Copies strided rows of bytes and pads them, for padding, slicing and concatenation.

methods:
  overlap: {doc: The last vector of a run overlaps the one before it.}

variants:
  - {isa: [scalar, sse2, avx2, avx512skx, neon, wasmsimd], method: overlap, ship: true}
