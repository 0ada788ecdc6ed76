format: 1
family: resize
doc: Bilinear resizing of NHWC images.

methods:
  separable: {doc: Interpolates each input row across once and then blends pairs of those rows.}

variants:
  - {type: [f32, x8, s16], isa: [scalar, sse2, avx2, avx512skx, neon, wasmsimd], method: separable, ship: true}
