format: 1
family: qs16_gemm
doc: Matrix products of int16 activations and 8-bit weights for convolution, requantized to int16.

# docs/families/gemm.md explains the keys.
methods:
  mul:
    {doc: One product a lane., isa: [scalar, neon],
     step: broadcast, left: int16, right: int16, group: 1, depth: 1, cost: 10}
  madd:
    {doc: Pairs of products., isa: [sse2, avx2, avx512skx, wasmsimd],
     step: broadcast, left: int16, right: int16, group: 2, depth: 2, cost: 6, latency: 10}

variants:
  - {isa: scalar, method: mul, rows: 2, columns: 4, ship: true}
  - {isa: [sse2, wasmsimd], method: madd, rows: [1, 4], columns: 8, ship: true}
  - {isa: avx2, method: madd, rows: [1, 5], columns: 16, ship: true}
  - {isa: avx512skx, method: madd, rows: [1, 6], columns: 32, ship: true}
  - {isa: neon, method: mul, rows: [1, 4], columns: 8, ship: true}
