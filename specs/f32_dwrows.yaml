format: 1
family: f32_dwrows
doc: Float depthwise convolution, 3x3 or 5x5, that slides along image rows.

methods:
  muladd: {doc: "One multiply-add a tap, fused where the ISA can."}

variants:
  - {isa: scalar, method: muladd, window: [3, 5], stride: [1, 2], rows: 1, ship: true}
  - {isa: [sse, avx, fma3, neon, neonfma, rvv, wasmsimd], method: muladd, window: [3, 5], stride: [1, 2], rows: 2, ship: true, spills: [armv7, x86_64]}
  - {isa: avx512skx, method: muladd, window: [3, 5], stride: [1, 2], rows: [1, 2, 4], weights: registers, ship: {rows: 2}}
