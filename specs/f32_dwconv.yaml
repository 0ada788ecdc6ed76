format: 1
family: f32_dwconv
doc: Depthwise convolution of floats with any window, through pointers to the input pixels.

methods:
  muladd:
    doc: One multiply-add a vector and tap, fused where the ISA has it.
    template: muladd

# Within an ISA, priority puts a fixed number of taps before `any`, and then a wide tile before a
# narrow one.
variants:
  - {isa: scalar, method: muladd, taps: 9, channels: 2, ship: true, priority: 1}
  - {isa: scalar, method: muladd, taps: any, channels: 4, ship: true}

  - {isa: &four_lanes [sse, neon, neonfma, wasmsimd], method: muladd, taps: [9, 25], channels: [8, 16],
     ship: {taps: 9, channels: 8}, priority: 2}
  - {isa: *four_lanes, method: muladd, taps: any, channels: 16, ship: true, priority: 1}
  - {isa: *four_lanes, method: muladd, taps: any, channels: 8, ship: true}

  - {isa: [avx, fma3], method: muladd, taps: [9, 25], channels: 16, ship: {taps: 9}, priority: 2}
  - {isa: [avx, fma3], method: muladd, taps: any, channels: 32, ship: true, priority: 1}
  - {isa: [avx, fma3], method: muladd, taps: any, channels: 8, ship: true}

  - {isa: avx512skx, method: muladd, taps: [9, 25], channels: 32, ship: {taps: 9}, priority: 1}
  - {isa: avx512skx, method: muladd, taps: any, channels: 32, ship: true}
