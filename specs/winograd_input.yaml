format: 1
family: winograd_input
doc: The input transform of Winograd's F(2,3) and F(4,3), for dense 3x3 convolution.

methods:
  floats: {doc: Floats to floats.}
  codes: {doc: "8-bit codes to int16, exactly."}

variants:
  - {isa: [scalar, sse2, avx2, avx512skx, neon, wasmsimd], method: [floats, codes], tile: [2, 4], ship: true}
