format: 1
family: f32_round
doc: Rounds floats to whole numbers, to nearest-even (ne), down (d), up (u) or toward zero (z).

# `file` is under templates/elementwise/round.
methods:
  addsub:
    doc: Adds and subtracts 2^23 on the magnitude, and corrects by 1.
    file: addsub
  cvt:
    doc: Converts to int32 and back, and corrects by 1.
    isa: [scalar, sse2, neon, wasmsimd]
    file: cvt
  native:
    doc: The ISA's rounding instruction.
    isa: [sse41, avx, avx512skx, neonv8, wasmsimd]
    file: native
  nearbyint: {doc: The C library's function., isa: scalar, file: library, roundings: ne}
  rint: {doc: The C library's function., isa: scalar, file: library, roundings: ne}
  floor: {doc: The C library's function., isa: scalar, file: library, roundings: d}
  ceil: {doc: The C library's function., isa: scalar, file: library, roundings: u}
  trunc: {doc: The C library's function., isa: scalar, file: library, roundings: z}

variants:
  - {isa: scalar, method: addsub, rounding: [ne, d, u, z], tile: 2, ship: true}
  - {isa: scalar, method: cvt, rounding: [d, u, z], tile: 2}
  - {isa: scalar, method: [nearbyint, rint], rounding: ne, tile: 2}
  - {isa: scalar, method: floor, rounding: d, tile: 2}
  - {isa: scalar, method: ceil, rounding: u, tile: 2}
  - {isa: scalar, method: trunc, rounding: z, tile: 2}

  - {isa: sse, method: addsub, rounding: [ne, d, u, z], tile: 8}
  - {isa: sse2, method: cvt, rounding: [ne, d, u, z], tile: 8, ship: true}
  - {isa: sse41, method: native, rounding: [ne, d, u, z], tile: 16, ship: true}
  - {isa: avx, method: native, rounding: [ne, d, u, z], tile: [16, 32], ship: {tile: 32}}
  - {isa: avx512skx, method: native, rounding: [ne, d, u, z], tile: [32, 64], ship: {tile: 32}}

  - {isa: neon, method: addsub, rounding: [ne, d, u, z], tile: 8, ship: {rounding: ne}}
  - {isa: neon, method: cvt, rounding: [d, u, z], tile: 8, ship: true}
  - {isa: neonv8, method: native, rounding: [ne, d, u, z], tile: 16, ship: true}

  - {isa: wasmsimd, method: addsub, rounding: [ne, d, u, z], tile: 8}
  - {isa: wasmsimd, method: cvt, rounding: [d, u, z], tile: 8}
  - {isa: wasmsimd, method: native, rounding: [ne, d, u, z], tile: 16, ship: true}
