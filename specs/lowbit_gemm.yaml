format: 1
family: lowbit_gemm
doc: Dynamically quantized rows times weights of 8, 4 or 2 bits, scaled to floats.

# docs/families/lowbit.md explains the methods' keys.
methods:
  mul:
    {doc: One product at a time., isa: scalar, bits: [8, 4, 2],
     step: broadcast, left: int8, group: 1, multiply: AddProduct, sums: VecI32}
  madd:
    {doc: Pairs of 16-bit products., isa: [sse2, sse41, avx2, avx512skx, rvv, wasmsimd], bits: [8, 4, 2],
     step: broadcast, left: int16, group: 2, multiply: AddPairProducts, sums: VecI32}
  maddubs:
    {doc: "pmaddubsw, whose 16-bit sums hold a whole chunk.", isa: [sse41, avx2, avx512skx], bits: [4, 2],
     step: broadcast, left: int8, group: 4, multiply: AddSmallProducts, sums: ShortSums}
  dot:
    {doc: vpdpbusd with unsigned rows., isa: [avxvnni, avx512vnni], bits: [8],
     step: broadcast, left: uint8, group: 4, multiply: AddQuadProducts, sums: VecI32}
  dot_small:
    {doc: vpdpbusd with unsigned weights., isa: [avxvnni, avx512vnni], bits: [4, 2],
     step: broadcast, left: int8, group: 4, multiply: AddSmallProducts, sums: VecI32}
  tdp:
    {doc: "AMX multiplies 16 rows by 16 columns.", isa: amx, bits: [8],
     skeleton: matrix_unit, depth: 32, left: uint8, group: 4}
  tdp_small:
    {doc: "AMX, on weights that are brought out as int8.", isa: amx, bits: [4, 2],
     skeleton: matrix_unit, depth: 32, left: int8, group: 4}
  dot_chunks:
    {doc: "As dot, on the panels of tdp.", isa: amx, bits: [8],
     step: broadcast, depth: 32, left: uint8, group: 4, multiply: AddQuadProducts, sums: VecI32}
  dot7:
    {doc: "The relaxed dot product, which every engine computes alike on weights below 128.", isa: wasmrelaxed,
     bits: [4, 2], step: broadcast, left: int8, group: 4, multiply: AddSmallProducts, sums: ShortSums}
  mull:
    {doc: "smull, added in pairs.", isa: neon, bits: [8],
     step: broadcast, left: int8, group: 4, multiply: AddSignedProducts, sums: SplitSums}
  mlal:
    {doc: "smlal, whose 16-bit sums hold a whole chunk.", isa: neon, bits: [4, 2],
     step: broadcast, left: int8, group: 4, multiply: AddSmallProducts, sums: ShortSums}
  sdot:
    {doc: sdot by lane., isa: neondot, bits: [8, 4, 2],
     step: lane, depth: 16, left: int8, group: 4, multiply: AddLaneProducts, sums: VecI32}
  sdot_tall:
    {doc: "As sdot, in an order that suits every core.", isa: neondot, bits: [8, 4, 2],
     step: lane_in_order, depth: 16, left: int8, group: 4}
  mmla:
    {doc: smmla multiplies 2 rows by 2 columns., isa: neoni8mm, bits: [8, 4, 2],
     step: mmla, depth: 16, left: int8, group: 8}

variants:
  - {isa: scalar, method: mul, weights: [s8, s4, s2, s4b], rows: 2, columns: 4, ship: true}
  - {isa: [sse2, sse41], method: madd, weights: s8, rows: [1, 3], columns: 12, ship: true, spills: x86_64}
  - {isa: sse41, method: maddubs, weights: [s4, s2, s4b], rows: [1, 4], columns: 8, ship: true, spills: x86_64}
  - {isa: avx2, method: madd, weights: s8, rows: [1, 6], columns: 16, ship: true}
  - {isa: avx2, method: maddubs, weights: [s4, s2, s4b], rows: [1, 5], columns: 16, ship: true, spills: x86_64}
  - {isa: avxvnni, method: dot, weights: s8, rows: [1, 6], columns: 16, ship: true}
  - {isa: avxvnni, method: dot_small, weights: [s4, s2, s4b], rows: [1, 5], columns: 16, ship: true, spills: x86_64}
  - {isa: avx512skx, method: madd, weights: s8, rows: [1, 8], columns: 32, ship: true}
  - {isa: avx512skx, method: maddubs, weights: [s4, s2, s4b], rows: [1, 6], columns: 32, ship: true}
  - {isa: avx512vnni, method: dot, weights: s8, rows: [1, 8], columns: 32, ship: true}
  - {isa: avx512vnni, method: dot_small, weights: [s4, s2, s4b], rows: [1, 6], columns: 32, ship: true}
  - {isa: amx, method: tdp, weights: s8, rows: 32, columns: 32, ship: true}
  - {isa: amx, method: dot_chunks, weights: s8, rows: 1, columns: 32, ship: true}
  - {isa: amx, method: tdp_small, weights: [s4, s2, s4b], rows: 32, columns: 32, ship: true}
  - {isa: neon, method: mull, weights: s8, rows: [1, 3], columns: 8, ship: true, spills: [aarch64, armv7]}
  - {isa: neon, method: mlal, weights: [s4, s2, s4b], rows: [1, 3], columns: 8, ship: true, spills: armv7}
  - {isa: neondot, method: sdot, weights: [s8, s4, s2, s4b], rows: 1, columns: 16, arch: aarch64, ship: true}
  - {isa: neondot, method: sdot_tall, weights: [s8, s4, s2], rows: 6, columns: 16, arch: aarch64, ship: true}
  - {isa: neondot, method: sdot_tall, weights: s4b, rows: 3, columns: 16, arch: aarch64, ship: true}
  - {isa: neondot, method: sdot, weights: [s8, s4, s2, s4b], rows: [1, 3], columns: 8, arch: armv7, ship: true, spills: armv7}
  - {isa: neoni8mm, method: mmla, weights: [s8, s4, s2], rows: [2, 6], columns: 16, ship: true}
  - {isa: neoni8mm, method: mmla, weights: s4b, rows: [2, 6], columns: 8, ship: true}
  - {isa: [rvv, wasmsimd], method: madd, weights: [s8, s4, s2, s4b], rows: [1, 4], columns: 8, ship: true}
  - {isa: wasmrelaxed, method: dot7, weights: [s4, s2, s4b], rows: [1, 4], columns: 8, ship: true}
