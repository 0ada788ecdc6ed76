format: 1
family: hybrid_gemm
doc: Matrix products of 8-bit activations and weights for convolution, scaled to floats.

# The methods are those of qs8_gemm.
methods:
  mul:
    {doc: One product at a time., isa: scalar,
     step: broadcast, left: int8, right: int16, group: 1, depth: 1, cost: 10}
  madd_lane:
    {doc: "Rows are widened in a register, and pairs of products summed.", isa: [sse2, sse41, wasmsimd],
     step: lane, left: int8, right: int16, group: 2, depth: 8, cost: 7}
  madd:
    {doc: Pairs of products from rows that the caller has widened., isa: [avx2, avx512skx],
     step: broadcast, left: int16, right: int16, group: 2, depth: 2, cost: 6}
  dot:
    {doc: vpdpbusd sums four products., isa: [avxvnni, avx512vnni],
     step: broadcast, left: uint8, right: int8, group: 4, depth: 4, cost: 5}
  mlal:
    {doc: "Rows are widened in a register, and multiply by lane.", isa: neon,
     step: lane, left: int8, right: int16, group: 1, depth: 8, cost: 10}
  sdot_lane:
    {doc: "sdot sums four products, by lane.", isa: neondot,
     step: lane, left: int8, right: int8, group: 4, depth: 8, cost: 6}

variants:
  - {isa: scalar, method: mul, rows: 2, columns: 4, ship: true}
  - {isa: [sse2, wasmsimd], method: madd_lane, rows: 3, columns: 8, ship: true}
  - {isa: avx2, method: madd, rows: [1, 5], columns: 16, ship: true}
  - {isa: avxvnni, method: dot, rows: [1, 6], columns: 16, ship: true}
  - {isa: avx512vnni, method: dot, rows: 8, columns: 16, ship: true}
  - {isa: avx512vnni, method: dot, rows: [1, 5], columns: 64, ship: true}
  - {isa: neon, method: mlal, rows: 4, columns: 8, ship: true}
  - {isa: neondot, method: sdot_lane, rows: 4, columns: 8, ship: true}
