format: 1
family: qs8_dwrows
doc: 8-bit depthwise convolution, 3x3 or 5x5, that slides along image rows.

methods:
  dot:
    doc: Four rows are interleaved, and one dot product sums a window column.
    isa: [avxvnni, avx512vnni, neondot]
    group: 4
  madd:
    doc: Rows are interleaved in pairs and widened, and one multiplication sums a pair.
    isa: [avx2, avx512skx, wasmsimd]
    group: 2
  mul16:
    doc: Each row is widened and multiplied on its own.
    isa: [scalar, neon, rvv]
    group: 1

# A tile of fewer channels than a vector has bytes fills the rest with further output rows.
variants:
  - {isa: scalar, method: mul16, window: [3, 5], stride: [1, 2], channels: 4, requant: [fp32, rndnu, tflite], ship: true}

  - {isa: avx2, method: madd, window: 3, stride: [1, 2], channels: [8, 16, 32], requant: [fp32, rndnu, tflite], ship: true, spills: x86_64}
  - {isa: avx2, method: madd, window: 5, stride: [1, 2], channels: 32, requant: [fp32, rndnu, tflite], ship: true, spills: x86_64}
  - {isa: avxvnni, method: dot, window: 3, stride: [1, 2], channels: [16, 32], requant: [fp32, rndnu, tflite], ship: true, spills: x86_64}
  - {isa: avxvnni, method: dot, window: 5, stride: [1, 2], channels: 32, requant: [fp32, rndnu, tflite], ship: true, spills: x86_64}
  - {isa: avx512skx, method: madd, window: 3, stride: [1, 2], channels: [32, 64], requant: [fp32, rndnu, tflite], ship: true}
  - {isa: avx512skx, method: madd, window: 5, stride: [1, 2], channels: 64, requant: [fp32, rndnu, tflite], ship: true, spills: x86_64}
  - {isa: avx512vnni, method: dot, window: 3, stride: [1, 2], channels: [16, 32, 64], weights: registers, requant: [fp32, rndnu, tflite], ship: true}
  - {isa: avx512vnni, method: dot, window: 3, stride: 1, channels: 8, weights: registers, requant: [fp32, rndnu, tflite], ship: true}
  - {isa: avx512vnni, method: dot, window: 5, stride: [1, 2], channels: 64, requant: [fp32, rndnu, tflite], ship: true}

  - {isa: neon, method: mul16, window: 3, stride: [1, 2], channels: [8, 16], requant: [fp32, rndnu, tflite], ship: true, spills: armv7}
  - {isa: neon, method: mul16, window: 5, stride: [1, 2], channels: 16, requant: [fp32, rndnu, tflite], ship: true, spills: [aarch64, armv7]}
  - {isa: neondot, method: dot, window: 3, stride: [1, 2], channels: [8, 16], requant: [fp32, rndnu, tflite], ship: true, spills: armv7}
  - {isa: neondot, method: dot, window: 5, stride: [1, 2], channels: 16, requant: [fp32, rndnu, tflite], ship: true, spills: [aarch64, armv7]}

  - {isa: rvv, method: mul16, window: 3, stride: [1, 2], channels: [8, 16], requant: [fp32, rndnu, tflite], ship: true}

  - {isa: wasmsimd, method: madd, window: 3, stride: [1, 2], channels: [8, 16], requant: [fp32, rndnu, tflite], ship: true}
  # V8 on x86 spills these, and runs the unipass kernels faster.
  - {isa: wasmsimd, method: madd, window: 5, stride: [1, 2], channels: 16, requant: [fp32, rndnu, tflite]}
