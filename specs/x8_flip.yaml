format: 1
family: x8_flip
doc: Converts between int8 and uint8 codes by flipping each byte's top bit.

methods:
  xor: {doc: One exclusive or a vector.}

variants:
  - {isa: scalar, method: xor, bytes: 8, ship: true}
  - {isa: [sse2, neon, rvv, wasmsimd], method: xor, bytes: 64, ship: true}
  - {isa: [avx2, avx512skx], method: xor, bytes: [64, 128], ship: {bytes: 128}}
  - {isa: sse2, method: xor, bytes: 16, assembly: x8_flip_sse2.s}
