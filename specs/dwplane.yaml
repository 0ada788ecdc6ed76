format: 1
family: dwplane
doc: Depthwise convolution with any window, through a padded copy of one vector of channels.

# A method is a type of activation: a file in templates/dwplane/methods.
methods:
  float32: {doc: "One multiply-add a tap, fused where the ISA can."}
  int16: {doc: "Sums in int32, scaled in double."}

variants:
  - {isa: scalar, method: [float32, int16], pixels: 4, ship: true}
  - {isa: [sse41, avx2, avx512skx, neon, wasmsimd], method: [float32, int16], pixels: 8, ship: true, spills: [aarch64, armv7]}
  - {isa: neonfma, method: float32, pixels: 8, ship: true}
