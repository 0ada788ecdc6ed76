format: 1
family: winograd_output
doc: The output transform of Winograd's F(2,3) and F(4,3), with the layer's epilogue.

# A method is an epilogue: a file in templates/winograd/epilogues.
methods:
  clamp: {doc: Adds a bias to float sums and clamps.}
  dequantize: {doc: "Scales integer sums to floats, adds a bias and clamps."}
  requantize: {doc: Adds a bias to integer sums and requantizes to 8 bits.}

variants:
  - {isa: &isas [scalar, sse2, avx2, avx512skx, neon, wasmsimd], method: [clamp, dequantize], tile: [2, 4], ship: true}
  - {isa: *isas, method: requantize, tile: [2, 4], requant: [fp32, rndnu, tflite], ship: true}
