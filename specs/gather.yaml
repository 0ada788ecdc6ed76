format: 1
family: gather
doc: Collects runs of bytes from listed offsets, for gathering and nearest-neighbour resizing.

methods:
  runs: {doc: Moves each run in the fewest pieces that cover it exactly.}

variants:
  - {isa: [scalar, sse2, avx2, avx512skx, neon, rvv, wasmsimd], method: runs, ship: true}
