format: 1
family: requantize_sums
doc: Turns the int32 sums of a plain product into 8-bit codes.

methods:
  lanes: {doc: Four vectors of sums make one of codes.}

variants:
  - {isa: [scalar, sse2, avx2, avx512skx, neon, wasmsimd], method: lanes, requant: [fp32, rndnu, tflite], ship: true}
