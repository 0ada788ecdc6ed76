format: 1
family: transpose
doc: Transposes a matrix of 8-, 16-, 32- or 64-bit elements.

methods:
  element: {doc: One element at a time.}
  zip: {doc: A square tile goes through rounds of interleaving pairs of vectors.}
  halves: {doc: Interleaves within the halves of vectors and then swaps halves.}
  gather: {doc: Each output vector is shuffled together from a few input vectors.}

variants:
  - {bits: [8, 16, 32, 64], isa: scalar, method: element, rows: 1, columns: 1, ship: true}

  - {bits: 8, isa: [sse2, neon, rvv, wasmsimd], method: zip, rows: 16, columns: 16, ship: true}
  - {bits: 16, isa: [sse2, neon, rvv, wasmsimd], method: zip, rows: 8, columns: 8, ship: true}
  - {bits: 32, isa: [sse2, neon, rvv, wasmsimd], method: zip, rows: 4, columns: 4, ship: true}
  - {bits: 32, isa: avx2, method: halves, rows: 8, columns: 8, ship: true}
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

  # Channel shuffles, pairs of coordinates, and boxes.
  - {bits: 8, isa: [sse41, neon, wasmsimd], method: gather, rows: [2, 4], columns: 16, ship: true}
  - {bits: 8, isa: [sse41, neon, wasmsimd], method: gather, rows: 16, columns: [2, 4], ship: true}
  - {bits: 32, isa: [sse2, neon, wasmsimd], method: gather, rows: 2, columns: 4, ship: true}
  - {bits: 32, isa: [sse2, neon, wasmsimd], method: gather, rows: 4, columns: 2, ship: true}
