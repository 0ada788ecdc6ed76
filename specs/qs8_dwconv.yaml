format: 1
family: qs8_dwconv
doc: Depthwise convolution of 8-bit codes with any window, through pointers to the input pixels.

# docs/families/dwconv.md explains a method's keys.
methods:
  # Scalar methods all multiply in 32 bits, and are named for how they round in fp32 mode.
  imagic:
    doc: Rounds by adding a magic number, then clamps its bits.
    isa: [scalar, wasm]
    template: mul32
    weight_bits: 32
    vectors_per_load: 1
    modes: fp32
  fmagic:
    doc: Clamps in float, then rounds by adding a magic number.
    isa: [scalar, wasm]
    template: mul32
    weight_bits: 32
    vectors_per_load: 1
    modes: fp32
    output: fmagic
    min_max_isas: wasm
  lrintf:
    doc: Clamps in float, then rounds with lrintf.
    isa: scalar
    template: mul32
    weight_bits: 32
    vectors_per_load: 1
    modes: fp32
    output: lrintf

  mul32:
    doc: Multiplies in 32 bits.
    isa: [scalar, sse41, avx, xop, avx2, avx512skx]
    template: mul32
    weight_bits: 32
    vectors_per_load: 1

  mul16:
    doc: Multiplies in 16 bits and widens each product.
    isa: [sse2, sse41, avx, neon, wasmsimd]
    template: mul16
    weight_bits: 16
    vectors_per_load: 2
  mul16_add16:
    doc: Multiplies in 16 bits, and adds two taps before it widens.
    isa: [sse2, sse41, avx, xop, wasmsimd]
    requires: no_minus_128
    template: mul16
    weight_bits: 16
    vectors_per_load: 2
    taps_per_step: 2
  mul16_vpmovsx:
    doc: Multiplies in 16 bits and widens by sign extension.
    isa: avx2
    template: mul16
    weight_bits: 16
    vectors_per_load: 2
  mul16_vpunpck:
    doc: Multiplies in 16 bits and widens by interleaving with sign words.
    isa: avx2
    template: vpunpck
    weight_bits: 16
    vectors_per_load: 2
  mul16_add16_vpunpck:
    doc: Multiplies in 16 bits, adds two taps, and widens by interleaving with sign words.
    isa: avx2
    requires: no_minus_128
    template: vpunpck
    weight_bits: 16
    vectors_per_load: 2
    taps_per_step: 2

  dot16:
    doc: Interleaves two taps and takes 16-bit dot products.
    isa: [sse2, sse41, avx, wasmsimd]
    template: dot16
    weight_bits: 16
    vectors_per_load: 2
    taps_per_step: 2
    interleaves: true
  udot16:
    doc: Interleaves two taps of uint8 input and takes 16-bit dot products.
    isa: [avx2, avx512skx]
    reads: uint8
    template: dot16
    weight_bits: 16
    vectors_per_load: 2
    taps_per_step: 2
    interleaves: true
  udot8:
    doc: Interleaves four taps of uint8 input and takes 8-bit dot products.
    isa: avx512vnni
    requires: weights_fit_int8
    reads: uint8
    template: dot8
    weight_bits: 8
    vectors_per_load: 4
    taps_per_step: 4
    interleaves: true

  mul8_ld64:
    doc: Multiplies in 8 bits and widens each product, with 8-byte loads.
    isa: neon
    requires: weights_fit_int8
    template: mul8
    weight_bits: 8
    vectors_per_load: 2
  mul8_ld128:
    doc: Multiplies in 8 bits and widens each product, with 16-byte loads.
    isa: neon
    requires: weights_fit_int8
    template: mul8_ld128
    weight_bits: 8
    vectors_per_load: 4
  mla8_ld64:
    doc: Multiplies in 8 bits and adds two taps before it widens, with 8-byte loads.
    isa: neon
    requires: no_minus_128
    template: mul8
    weight_bits: 8
    vectors_per_load: 2
    taps_per_step: 2
  mla8_ld128:
    doc: Multiplies in 8 bits and adds two taps before it widens, with 16-byte loads.
    isa: neon
    requires: no_minus_128
    template: mul8_ld128
    weight_bits: 8
    vectors_per_load: 4
    taps_per_step: 2

# Within an ISA, priority puts a wide tile before a narrow one, and then a fixed number of taps
# before `any`.
variants:
  # Scalar
  - {isa: scalar, method: [fmagic, imagic, lrintf], taps: 9, channels: [1, 2, 4], requant: fp32,
     ship: {method: imagic, channels: 2}, priority: 1}
  - {isa: scalar, method: imagic, taps: [25, any], channels: 4, requant: fp32, ship: {taps: any}}
  - {isa: scalar, method: mul32, taps: 9, channels: 2, requant: [rndnu, tflite], ship: true, priority: 1}
  - {isa: scalar, method: mul32, taps: any, channels: 4, requant: [rndnu, tflite], ship: true}

  # x86-64, shipped
  - {isa: [sse2, sse41], method: dot16, taps: [9, 25], channels: 16, requant: &all [fp32, rndnu, tflite], ship: true, priority: 2, spills: x86_64}
  - {isa: [sse2, sse41], method: dot16, taps: any, channels: 16, requant: *all, ship: true, priority: 1}
  - {isa: [sse2, sse41], method: dot16, taps: any, channels: 8, requant: *all, ship: true}
  - {isa: avx2, method: udot16, taps: 9, channels: 16, requant: *all, ship: true, priority: 1}
  - {isa: avx2, method: udot16, taps: any, channels: 16, requant: *all, ship: true}
  - {isa: avx512skx, method: udot16, taps: any, channels: 32, requant: *all, ship: true}
  - {isa: avx512vnni, method: udot8, taps: 9, channels: 64, requant: *all, ship: true, priority: 1}
  - {isa: avx512vnni, method: udot8, taps: any, channels: 64, requant: *all, ship: true}
  # x86-64, for comparison
  - {isa: [sse2, sse41, avx], method: [mul16, mul16_add16], taps: 9, channels: [8, 16], requant: fp32}
  - {isa: [sse41, avx, xop], method: mul32, taps: 9, channels: [8, 16], requant: fp32}
  - {isa: xop, method: mul16_add16, taps: [9, 25], channels: [8, 16], requant: fp32}
  - {isa: [sse2, sse41], method: [mul16, mul16_add16], taps: 25, channels: 8, requant: fp32}
  - {isa: avx2, method: [mul16_vpmovsx, mul16_vpunpck, mul16_add16_vpunpck], taps: 9, channels: [16, 32], requant: fp32}
  - {isa: avx2, method: mul32, taps: 9, channels: [8, 16, 32], requant: fp32}
  - {isa: avx2, method: [mul16_add16_vpunpck, mul32, udot16], taps: 25, channels: 16, requant: fp32}
  - {isa: avx512skx, method: mul32, taps: [9, 25], channels: [16, 32], requant: fp32}
  - {isa: avx512skx, method: udot16, taps: [9, 25], channels: 32, requant: fp32}
  - {isa: avx512vnni, method: udot8, taps: 25, channels: 64, requant: fp32}

  # Arm, shipped. mul16 takes the weights that mla8 cannot.
  - {isa: neon, method: mla8_ld128, taps: [9, 25], channels: 16, requant: *all, ship: true, priority: 4}
  - {isa: neon, method: mla8_ld128, taps: any, channels: 16, requant: *all, ship: true, priority: 3}
  - {isa: neon, method: mul16, taps: 9, channels: 16, requant: *all, ship: true, priority: 2}
  - {isa: neon, method: mul16, taps: any, channels: 16, requant: *all, ship: true, priority: 1}
  - {isa: neon, method: mul16, taps: any, channels: 8, requant: *all, ship: true}
  # Arm, for comparison
  - {isa: neon, method: [mul8_ld64, mla8_ld64], taps: 9, channels: [8, 16], requant: rndnu}
  - {isa: neon, method: mul8_ld128, taps: [9, 25], channels: 16, requant: rndnu}
  - {isa: neon, method: mul16, taps: 9, channels: [8, 24, 32], requant: rndnu}
  - {isa: neon, method: mul16, taps: 25, channels: [8, 16], requant: rndnu}

  # WebAssembly. Without SIMD, the scalar rows serve for the rest.
  - {isa: wasm, method: fmagic, taps: 9, channels: [1, 2, 4], requant: fp32, ship: {channels: 2}}
  - {isa: wasmsimd, method: dot16, taps: 9, channels: 16, requant: *all, ship: true, priority: 2}
  - {isa: wasmsimd, method: dot16, taps: any, channels: 16, requant: *all, ship: true, priority: 1}
  - {isa: wasmsimd, method: dot16, taps: any, channels: 8, requant: *all, ship: true}
  - {isa: wasmsimd, method: [mul16, mul16_add16], taps: 9, channels: [8, 16], requant: fp32}
  - {isa: wasmsimd, method: [mul16_add16, dot16], taps: 25, channels: 16, requant: fp32}
