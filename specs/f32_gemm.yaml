format: 1
family: f32_gemm
doc: Float matrix products for convolution, with a bias and a clamp.

# docs/families/gemm.md explains the keys.
methods:
  mul:
    {doc: Multiplies and then adds., isa: [scalar, sse, avx, neon, wasmsimd],
     step: broadcast, left: float32, right: float32, group: 1, depth: 1, cost: 8}
  fma:
    {doc: Fused multiply-adds., isa: [fma3, avx512skx, neonfma, rvv],
     step: broadcast, left: float32, right: float32, group: 1, depth: 1, cost: 5}
  fma_lane:
    {doc: "Fused multiply-adds by lane, in an order that suits every core.", isa: neonfma,
     step: lane_in_order, left: float32, right: float32, group: 1, depth: 4, cost: 5}
  fma_split:
    {doc: Fused multiply-adds with two lanes a column., isa: avx512skx,
     step: split, left: float32, right: float32, group: 2, depth: 2, cost: 5}
  # For few rows, where the weights' traffic bounds the speed.
  fma_wide:
    {doc: Fused multiply-adds on a tile so wide that it waits for its weights., isa: fma3,
     step: broadcast, left: float32, right: float32, group: 1, depth: 1, cost: 6}
  fma_f16:
    {doc: Weights are stored as float16., isa: [avx2, avx512skx, neonfma],
     step: broadcast, left: float32, right: float32, stored: float16, group: 1, depth: 1, cost: 7}
  fma_bf16:
    {doc: Weights are stored as bfloat16., isa: [avx2, avx512skx, neonfma],
     step: broadcast, left: float32, right: float32, stored: bfloat16, group: 1, depth: 1, cost: 7}

variants:
  - {isa: scalar, method: mul, rows: [1, 2], columns: 4, ship: true}
  - {isa: [sse, wasmsimd], method: mul, rows: 4, columns: 8, ship: true}
  - {isa: [sse, wasmsimd], method: mul, rows: 1, columns: 16, ship: true}
  - {isa: [sse, wasmsimd], method: mul, rows: 2, columns: 16, ship: true}
  - {isa: avx, method: mul, rows: 5, columns: 16, ship: true}
  - {isa: fma3, method: fma, rows: 8, columns: 8, ship: true}
  - {isa: fma3, method: fma, rows: 6, columns: 16, ship: true}
  - {isa: fma3, method: fma, rows: 3, columns: 24, ship: true}
  - {isa: fma3, method: fma, rows: 1, columns: 32, ship: true}
  - {isa: fma3, method: fma_wide, rows: 3, columns: 32, ship: true}
  - {isa: avx2, method: [fma_f16, fma_bf16], rows: [1, 3], columns: 32, ship: true, spills: x86_64}
  - {isa: avx512skx, method: [fma_f16, fma_bf16], rows: [1, 4], columns: 64, ship: true}
  - {isa: avx512skx, method: fma, rows: 8, columns: 16, ship: true}
  - {isa: avx512skx, method: fma, rows: [7, 8], columns: 32, ship: true}
  - {isa: avx512skx, method: fma, rows: [4, 7], columns: 48, ship: true}
  - {isa: avx512skx, method: fma, rows: [1, 4, 5], columns: 64, ship: true}
  - {isa: avx512skx, method: fma, rows: 4, columns: 80, ship: true}
  - {isa: avx512skx, method: fma_split, rows: 8, columns: 8, ship: true}
  - {isa: avx512skx, method: fma_split, rows: [1, 7, 8], columns: 16, ship: true}
  - {isa: avx512skx, method: fma_split, rows: 8, columns: 24, ship: true}
  - {isa: neon, method: mul, rows: 4, columns: 8, arch: armv7, ship: true}
  - {isa: neonfma, method: fma, rows: [1, 4], columns: 8, arch: armv7, ship: true}
  - {isa: neonfma, method: fma, rows: 8, columns: 8, arch: aarch64, ship: true}
  - {isa: neonfma, method: fma, rows: [1, 6], columns: 16, arch: aarch64, ship: true}
  - {isa: neonfma, method: fma_lane, rows: [1, 6], columns: 16, arch: aarch64, ship: true}
  - {isa: neonfma, method: [fma_f16, fma_bf16], rows: [1, 4], columns: 16, arch: aarch64, ship: true}
  - {isa: neon, method: mul, rows: 4, columns: 16, arch: aarch64, ship: true}
  - {isa: rvv, method: fma, rows: [1, 6], columns: 16, ship: true}
