format: 1
family: u32_vlog
doc: The fixed-point logarithm of TensorFlow Lite Micro's speech front end.

methods:
  clz:
    doc: Normalizes by counting leading zeros.
    isa: scalar
  gather:
    doc: Normalizes by converting to float, and gathers from the table in memory.
    isa: [avx2, neon, wasmsimd]
  permute:
    doc: Works in 16-bit lanes, with the table in registers.
    isa: avx512skx
    vectors: 2

variants:
  - {isa: scalar, method: clz, tile: [1, 2, 3, 4], ship: {tile: 4}}
  - {isa: avx2, method: gather, tile: [8, 16], ship: {tile: 16}}
  - {isa: avx512skx, method: permute, tile: [32, 64], ship: {tile: 64}}
  - {isa: [neon, wasmsimd], method: gather, tile: [4, 8], ship: {tile: 8}}
