format: 1
family: binary
doc: Elementwise operations on two vectors, or a vector and a scalar, with an optional clamp.

# A method does `ops` on `types`. `modes` lists the requantizations that it has a variant for.
methods:
  native:
    doc: The type's own lane-wise instructions.
    types: [f32, f16, s32]
    ops: [add, sub, mul, div, min, max, sqrdiff, copysign, prelu]
  bytes:
    doc: Compares the codes themselves.
    types: [qs8, qu8]
    ops: [min, max]
  linear:
    doc: One weighted sum with 16-bit weights, for both fp32 and rndnu.
    types: [qs8, qu8]
    ops: [add]
  checked:
    doc: A finer weighted sum, redone by the reference's steps when it is nearly a tie.
    types: [qs8, qu8]
    ops: [add]
    modes: [tflite]
  mul16:
    doc: Multiplies the codes as int16 and requantizes.
    types: [qs8, qu8]
    ops: [mul]
    modes: [fp32, rndnu, tflite]
  fixed:
    doc: TensorFlow Lite's fixed-point steps, wherever they are within one code.
    types: [qs8, qu8]
    ops: [sqrdiff, prelu]
  cvt:
    doc: Divides the codes as floats.
    types: [qs8, qu8]
    ops: [div]

# `vectors` is the unrolling. A scalar "vector" is one element, or four codes.
variants:
  - {isa: [scalar, sse, avx, avx512skx, neon, rvv, wasmsimd], method: native, type: f32,
     op: [add, sub, mul, div, min, max, sqrdiff, copysign, prelu], vectors: [2, 4],
     ship: {vectors: 2}}

  - {isa: [scalar, wasmsimd], method: native, type: f16,
     op: &f16_ops [add, sub, mul, div, min, max, sqrdiff], vectors: [1, 2], ship: {vectors: 1}}
  - {isa: [f16c, avx512skx, neonfp16arith], method: native, type: f16, op: *f16_ops,
     vectors: [1, 2], ship: {vectors: 2}}
  - {isa: avx2, method: native, type: f16, op: *f16_ops, vectors: [2, 4]}

  - {isa: [scalar, sse2, sse41, avx2, avx512skx, neon, wasmsimd], method: native, type: s32,
     op: mul, vectors: [2, 4], ship: {vectors: 2}}

  - {isa: [scalar, sse2, avx2, avxvnni, avx512skx, avx512vnni, neon, rvv, wasmsimd], method: linear,
     type: [qs8, qu8], op: add, vectors: [1, 2], ship: {vectors: 2}}
  - {isa: [scalar, sse2, avx2, avxvnni, avx512skx, avx512vnni, neon, rvv, wasmsimd], method: checked,
     type: [qs8, qu8], op: add, requant: tflite, vectors: [1, 2], ship: {vectors: 1}}
  # SSE4.1 has nothing that the sums need, so SSE2's are shipped.
  - {isa: sse41, method: linear, type: [qs8, qu8], op: add, vectors: [1, 2]}
  - {isa: sse41, method: checked, type: [qs8, qu8], op: add, requant: tflite, vectors: [1, 2]}

  - {isa: [scalar, sse2, avx2, avx512skx, neon, rvv, wasmsimd], method: mul16, type: [qs8, qu8],
     op: mul, requant: [fp32, rndnu, tflite], vectors: [1, 2], ship: {vectors: 1}}

  # The other 8-bit operators of TensorFlow Lite.
  - {isa: &common [scalar, sse2, avx2, neon, rvv, wasmsimd], method: bytes, type: [qs8, qu8],
     op: [min, max], vectors: 1, ship: true}
  - {isa: *common, method: cvt, type: [qs8, qu8], op: div, vectors: 1, ship: true}
  # SSE2 lacks the multiplies that would make these much faster than the scalar ones.
  - {isa: [scalar, avx2, avx512skx, neon, wasmsimd], method: fixed, type: [qs8, qu8],
     op: [sqrdiff, prelu], vectors: 1, ship: true}
