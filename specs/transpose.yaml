format: 1
family: transpose
doc: Transposes a matrix of 8- or 32-bit elements.

methods:
  element: {doc: One element at a time.}
  zip: {doc: A square tile goes through rounds of interleaving pairs of vectors.}
  gather: {doc: Each output vector is shuffled together from a few input vectors.}

variants:
  - {bits: [8, 32], isa: scalar, method: element, rows: 1, columns: 1, ship: true}

  - {bits: 8, isa: [sse2, neon, wasmsimd], method: zip, rows: 16, columns: 16, ship: true}
  - {bits: 32, isa: [sse2, neon, wasmsimd], method: zip, rows: 4, columns: 4, ship: true}
  - {bits: 32, isa: avx512skx, method: zip, rows: 16, columns: 16, ship: true}

  # Between the planes of a colour image and its pixels.
  - {bits: 8, isa: [sse41, neon, wasmsimd], method: gather, rows: 3, columns: 16, ship: true}
  - {bits: 8, isa: [sse41, neon, wasmsimd], method: gather, rows: 16, columns: 3, ship: true}
  - {bits: 8, isa: avx512vbmi, method: gather, rows: 3, columns: 64, ship: true}
  - {bits: 8, isa: avx512vbmi, method: gather, rows: 64, columns: 3, ship: true}
  - {bits: 32, isa: [sse2, neon, wasmsimd], method: gather, rows: 3, columns: 4, ship: true}
  - {bits: 32, isa: [sse2, neon, wasmsimd], method: gather, rows: 4, columns: 3, ship: true}
  - {bits: 32, isa: avx512skx, method: gather, rows: 3, columns: 16, ship: true}
  - {bits: 32, isa: avx512skx, method: gather, rows: 16, columns: 3, ship: true}
