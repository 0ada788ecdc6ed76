format: 1
family: gemm_pack
doc: Packers, which copy a side of a matrix product into the type and order that its kernel reads.

# docs/families/gemm.md explains the keys.
methods:
  elements: {doc: "Any order into any other, an element at a time.", isa: scalar, route: elements}
  runs: {doc: Converts elements where they lie in their runs., route: runs}
  zip:
    {doc: "Interleaves rows of B into panels, in vectors of 128 bits or fewer.", route: slabs_to_panels}
  interleave:
    {doc: Interleaves rows of B into panels., isa: [avx2, avx512skx], route: slabs_to_panels}
  interleave_sums:
    {doc: "Interleaves rows of B into panels, and sums their columns.", isa: [avxvnni, avx512vnni],
     route: slabs_to_panels, finds_excess: true}
  panels: {doc: Transposes lines into panels., route: rows_to_panels}
  rows: {doc: Transposes slabs into lines., route: slabs_to_rows}
  tall: {doc: Joins blocks of rows into vectors., isa: avx512skx, route: blocks_to_tall}
  row_sums: {doc: Sums rows of bytes., route: row_sums, finds_excess: true}
  block_sums:
    {doc: Sums the columns of B in MK4., isa: avx512vnni, route: block_sums, finds_excess: true}

# Whatever no other row takes goes to `elements`.
variants:
  - {isa: scalar, method: elements, conversion: [copy32, copy16, flip8, widen8, widen16], priority: -1, ship: true}
  - {isa: [scalar, avx2, avx512skx, neon], method: row_sums, conversion: flip8, ship: true}

  - {isa: [sse2, avx2, avx512skx, neon, rvv, wasmsimd], method: runs, conversion: [copy32, copy16, flip8, widen8], ship: true}
  - {isa: [avx2, avx512skx], method: runs, conversion: widen16, ship: true}
  - {isa: [avx2, avx512skx], method: runs, conversion: widen8, block: 4, group: 2, ship: true}
  - {isa: [avx2, avx512skx], method: runs, conversion: copy16, block: 8, group: 2, ship: true}
  - {isa: neon, method: runs, conversion: flip8, block: 4, group: 4, ship: true}

  - {isa: [sse2, neon, rvv, wasmsimd], method: zip, conversion: copy32, ship: true}
  - {isa: [sse2, wasmsimd], method: zip, conversion: [copy16, widen8], group: 2, ship: true}
  - {isa: neon, method: zip, conversion: [copy16, widen8], ship: true}
  - {isa: neon, method: zip, conversion: [copy16, flip8], bytes: 8, priority: -1, ship: true}
  - {isa: neon, method: zip, conversion: flip8, group: [4, 8], ship: true}
  - {isa: [avx2, avx512skx], method: interleave, conversion: [copy32, widen16], ship: true}
  - {isa: [avx2, avx512skx], method: interleave, conversion: [copy16, widen8], group: 2, ship: true}
  - {isa: [avxvnni, avx512vnni], method: interleave_sums, conversion: flip8, group: 4, ship: true}

  - {isa: [sse2, neon, rvv, wasmsimd], method: panels, conversion: copy32, ship: true}
  - {isa: [sse2, wasmsimd], method: panels, conversion: [copy16, widen8], group: 2, ship: true}
  - {isa: [sse2, neon], method: panels, conversion: copy16, ship: true}
  - {isa: [sse2, neon], method: panels, conversion: flip8, group: [4, 8], ship: true}
  - {isa: sse2, method: panels, conversion: [copy32, flip8], group: 2, ship: true}
  - {isa: neon, method: panels, conversion: widen8, ship: true}
  - {isa: [sse2, neon, rvv, wasmsimd], method: rows, conversion: [copy32, copy16, flip8, widen8], ship: true}
  - {isa: avx2, method: [panels, rows], conversion: widen16, bytes: 16, ship: true}

  - {isa: avx512skx, method: tall, conversion: widen16, block: 8, ship: true}
  - {isa: avx512skx, method: tall, conversion: copy16, block: 8, group: 2, ship: true}
  - {isa: avx512skx, method: tall, conversion: flip8, block: 4, group: 4, ship: true}
  - {isa: avx512vnni, method: block_sums, conversion: flip8, block: 4, ship: true}
