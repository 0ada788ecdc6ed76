format: 1
family: qs8_gemm
doc: Matrix products of 8-bit activations and weights for convolution, requantized to 8 bits.

# docs/families/gemm.md explains the keys.
methods:
  mul:
    {doc: One product at a time., isa: [scalar, rvv],
     step: broadcast, left: int8, right: int16, group: 1, depth: 1, cost: 10}
  madd_lane:
    {doc: "Rows are widened in a register, and pairs of products summed.", isa: [sse2, sse41, wasmsimd],
     step: lane, left: int8, right: int16, group: 2, depth: 8, cost: 7, latency: 10}
  madd:
    {doc: Pairs of products from rows that the caller has widened., isa: [avx2, avx512skx],
     step: broadcast, left: int16, right: int16, group: 2, depth: 2, cost: 6, latency: 10}
  madd_s8:
    {doc: "As madd, for few rows: weights stay int8 until they are loaded.", isa: [avx2, avx512skx],
     step: broadcast, left: int16, right: int16, stored: int8, group: 2, depth: 2, cost: 8, latency: 10}
  dot:
    {doc: vpdpbusd sums four products., isa: [avxvnni, avx512vnni],
     step: broadcast, left: uint8, right: int8, group: 4, depth: 4, cost: 5}
  dot_split:
    {doc: vpdpbusd with two lanes a column., isa: avx512vnni,
     step: split, left: uint8, right: int8, group: 8, depth: 8, cost: 5}
  tdp:
    {doc: "AMX multiplies 16 rows by 16 columns, 64 deep.", isa: amx,
     skeleton: matrix_unit, left: uint8, right: int8, group: 4, depth: 64, cost: 1}
  mlal:
    {doc: "Rows are widened in a register, and multiply by lane.", isa: neon,
     step: lane, left: int8, right: int16, group: 1, depth: 8, cost: 10}
  sdot_lane:
    {doc: "sdot sums four products, by lane.", isa: neondot,
     step: lane, left: int8, right: int8, group: 4, depth: 8, cost: 6}
  sdot_deep:
    {doc: "As sdot_lane, on long runs, in an order that suits every core.", isa: neondot,
     step: lane_in_order, left: int8, right: int8, group: 4, depth: 16, cost: 5}
  sdot:
    {doc: "sdot on broadcast rows, which wastes less on short runs.", isa: neondot,
     step: broadcast, left: int8, right: int8, group: 4, depth: 4, cost: 8}
  mmla:
    {doc: "smmla multiplies 2 rows by 2 columns, 8 deep.", isa: neoni8mm,
     step: mmla, left: int8, right: int8, group: 8, depth: 8, cost: 7}
  mmla_deep:
    {doc: "As mmla, on long runs.", isa: neoni8mm,
     step: mmla_in_order, left: int8, right: int8, group: 8, depth: 16, cost: 6}

variants:
  - {isa: scalar, method: mul, rows: [1, 2], columns: 4, requant: [fp32, rndnu, tflite], ship: true}
  - {isa: [sse2, sse41, wasmsimd], method: madd_lane, rows: 3, columns: 8, requant: [fp32, rndnu, tflite], ship: true, spills: x86_64}
  - {isa: [sse2, wasmsimd], method: madd_lane, rows: 1, columns: 8, requant: [fp32, rndnu, tflite], ship: true}
  - {isa: avx2, method: madd, rows: 8, columns: 8, requant: [fp32, rndnu, tflite], ship: true}
  - {isa: avx2, method: madd, rows: [5, 6], columns: 16, requant: [fp32, rndnu, tflite], ship: true}
  - {isa: avx2, method: madd, rows: 3, columns: 24, requant: [fp32, rndnu, tflite], ship: true}
  - {isa: avx2, method: madd, rows: 1, columns: 16, requant: [fp32, rndnu, tflite], ship: true}
  - {isa: avx2, method: madd_s8, rows: [1, 2], columns: 32, requant: [fp32, rndnu, tflite], ship: true}
  - {isa: avxvnni, method: dot, rows: [1, 2], columns: 32, requant: [fp32, rndnu, tflite], ship: true}
  - {isa: avxvnni, method: dot, rows: 8, columns: 8, requant: [fp32, rndnu, tflite], ship: true}
  - {isa: avxvnni, method: dot, rows: [1, 5, 6], columns: 16, requant: [fp32, rndnu, tflite], ship: true}
  - {isa: avxvnni, method: dot, rows: 3, columns: 24, requant: [fp32, rndnu, tflite], ship: true}
  - {isa: avx512skx, method: madd, rows: 8, columns: 16, requant: [fp32, rndnu, tflite], ship: true}
  - {isa: avx512skx, method: madd, rows: [1, 7], columns: 32, requant: [fp32, rndnu, tflite], ship: true}
  - {isa: avx512skx, method: madd, rows: 4, columns: 48, requant: [fp32, rndnu, tflite], ship: true}
  - {isa: avx512skx, method: madd_s8, rows: [1, 3], columns: 64, requant: [fp32, rndnu, tflite], ship: true}
  - {isa: avx512vnni, method: dot, rows: 8, columns: 16, requant: [fp32, rndnu, tflite], ship: true}
  - {isa: avx512vnni, method: dot, rows: [6, 7, 8], columns: 32, requant: [fp32, rndnu, tflite], ship: true}
  - {isa: avx512vnni, method: dot, rows: 4, columns: 48, requant: [fp32, rndnu, tflite], ship: true}
  - {isa: avx512vnni, method: dot, rows: [1, 4, 5], columns: 64, requant: [fp32, rndnu, tflite], ship: true}
  - {isa: avx512vnni, method: dot_split, rows: 8, columns: 8, requant: [fp32, rndnu, tflite], ship: true}
  - {isa: avx512vnni, method: dot_split, rows: [1, 8], columns: 16, requant: [fp32, rndnu, tflite], ship: true}
  - {isa: avx512vnni, method: dot_split, rows: 4, columns: 24, requant: [fp32, rndnu, tflite], ship: true}
  - {isa: amx, method: tdp, rows: 32, columns: 32, requant: [fp32, rndnu, tflite], ship: true}
  - {isa: rvv, method: mul, rows: [1, 5], columns: 16, requant: [fp32, rndnu, tflite], ship: true}
  - {isa: neon, method: mlal, rows: 4, columns: 8, requant: [fp32, rndnu, tflite], ship: true}
  - {isa: neon, method: mlal, rows: [1, 4], columns: 16, requant: [fp32, rndnu, tflite], arch: aarch64, ship: true}
  - {isa: neon, method: mlal, rows: 1, columns: 8, requant: [fp32, rndnu, tflite], arch: armv7, ship: true}
  - {isa: neondot, method: sdot_lane, rows: 4, columns: 8, requant: [fp32, rndnu, tflite], ship: true}
  - {isa: neondot, method: sdot_lane, rows: [1, 5], columns: 16, requant: [fp32, rndnu, tflite], arch: aarch64, ship: true}
  - {isa: neondot, method: sdot_deep, rows: [1, 6], columns: 16, requant: [fp32, rndnu, tflite], arch: aarch64, ship: true}
  - {isa: neondot, method: sdot, rows: 8, columns: 8, requant: [fp32, rndnu, tflite], arch: aarch64, ship: true}
  - {isa: neoni8mm, method: mmla, rows: 8, columns: 8, requant: [fp32, rndnu, tflite], ship: true}
  - {isa: neoni8mm, method: mmla, rows: [4, 6], columns: 16, requant: [fp32, rndnu, tflite], ship: true}
  - {isa: neoni8mm, method: mmla_deep, rows: [2, 6], columns: 16, requant: [fp32, rndnu, tflite], ship: true}
