format: 1
family: f32_magnitude
doc: The magnitudes of complex numbers.
simd: [across, math]

methods:
  scaled: {doc: "The squares are taken at a scale where they neither overflow nor vanish."}

variants:
  - {isa: [scalar, sse2, avx2, avx512skx, neon, wasmsimd], method: scaled, ship: true}
