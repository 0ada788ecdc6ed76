format: 1
family: pool
doc: Averages and maxima over windows of NHWC pixels, for pooling layers and for means.

methods:
  direct: {doc: Walks each window in place with one channel in each lane.}

variants:
  - {op: [x8_avgpool, x8_maxpool], isa: scalar, method: direct, vectors: 1, ship: true}
  - {op: [f32_avgpool, f32_maxpool], isa: scalar, method: direct, vectors: 4, ship: true}
  - {op: [s16_avgpool, s16_maxpool, f32_longavgpool, f32_argmaxpool], isa: scalar, method: direct, vectors: 1, ship: true}

  - {op: x8_avgpool, isa: [sse2, sse41, avx2, avx512skx, neon, rvv, wasmsimd], method: direct, vectors: 2, ship: true}
  - {op: x8_maxpool, isa: [sse2, avx2, avx512skx, neon, rvv, wasmsimd], method: direct, vectors: 2, ship: true}
  - {op: [f32_avgpool, f32_maxpool], isa: [sse, avx, avx512skx, neon, rvv, wasmsimd], method: direct, vectors: 4, ship: true}
  - {op: f32_longavgpool, isa: [sse, avx, avx512skx, neon, rvv, wasmsimd], method: direct, vectors: 4, ship: true}
  - {op: f32_argmaxpool, isa: [sse, avx, avx512skx, neon, wasmsimd], method: direct, vectors: 2, ship: true}
  - {op: [s16_avgpool, s16_maxpool], isa: [sse41, avx2, avx512skx, neon, wasmsimd], method: direct, vectors: 2, ship: true}
