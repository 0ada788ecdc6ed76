family: matmul
doc: Matrix multiplication. A tile is rows x columns x depth.

# `left` and `right` are the elements that a method reads, which packing converts to. `group` is
# how many adjacent depths go into a lane at a time, and `instructions` what that takes.
methods:
  # Outer products. They run the steps in templates/gemm/methods, as convolution does.
  broadcast:
    doc: Each element of A is broadcast from memory and multiplies vectors of B, in f32.
    types: [f32, f16]
  widened:
    doc: As broadcast, on f16 that packing widens, since converting takes the multipliers' turns.
    isa: [avx2, avx512skx]
    types: f16
    left: float32
    right: float32
  lane:
    doc: A register holds several elements of a row of A, and each multiplies from its lane.
    isa: [neon, neonfma]
    types: [f32, f16, s16s32]
    step: lane
  broadcast16:
    doc: As broadcast, with sums in f16.
    isa: neonfp16arith
    types: f16
    sum_bits: 16
  lane16:
    doc: As lane, with sums in f16.
    isa: neonfp16arith
    types: f16
    step: lane
    sum_bits: 16
  mul16:
    doc: Single products of int16, which 8-bit operands are widened to.
    isa: [scalar, neon]
    types: &integers [s8s32, s8s16, s16s32, qu8s32]
    left: int16
    right: int16
  madd:
    doc: Pairs of int16 products in one multiplication, then an addition.
    isa: [sse2, avx2, avx512skx, wasmsimd]
    types: *integers
    left: int16
    right: int16
    group: 2
    instructions: 2
  dpwssd:
    doc: Pairs of int16 products added in one instruction.
    isa: [avxvnni, avx512vnni]
    types: s16s32
    group: 2
  dpbusd:
    doc: Four products of unsigned and signed bytes added in one instruction.
    isa: [avxvnni, avx512vnni]
    types: &bytes [s8s32, s8s16, qu8s32]
    left: uint8
    right: int8
    group: 4
  mlal_lane:
    doc: Eight bytes of A are widened in a register, and each multiplies int16 from its lane.
    isa: neon
    types: *bytes
    step: lane
    left: int8
    right: int16
  mlal8:
    doc: Products of bytes go straight into int16 sums.
    isa: neon
    types: s8s16
    step: mlal8
    sum_bits: 16
    depth: 8
  dot:
    doc: Four bytes of A are broadcast, and sdot adds their products.
    isa: neondot
    types: *bytes
    left: int8
    right: int8
    group: 4
  dot_lane:
    doc: As dot, with eight bytes of A to a load.
    isa: neondot
    types: *bytes
    step: lane
    left: int8
    right: int8
    group: 4
  mmla:
    doc: smmla multiplies two rows by two columns, eight deep.
    isa: neoni8mm
    types: *bytes
    step: mmla
    left: int8
    right: int8
    group: 8

  unpacked:
    doc: Reads A and B in place, for few rows or small matrices. Takes no transposes.
    types: [f32, f16, s8s32, s8s16, s16s32, qu8s32]
    form: unpacked

  narrow:
    doc: A vector holds several depths of each of a few columns, read in place.
    isa: avx512skx
    types: f32
    form: narrow

  # For MK layouts: A is packed so that a vector spans several blocks, and B is broadcast.
  tall:
    doc: Vectors run down the rows of A. Packing widens A and B to f32.
    isa: avx512skx
    types: f16
    form: tall
    left: float32
    right: float32
  tall_dpwssd:
    doc: Vectors run down the rows of A, with pairs of int16 in a lane.
    isa: avx512vnni
    types: s16s32
    form: tall
    group: 2
  tall_dpbusd:
    doc: Vectors run down the rows of A, with four bytes in a lane.
    isa: avx512vnni
    types: s8s32
    form: tall
    left: uint8
    group: 4

  # Inner products, for few columns. Their steps are in templates/matmul/inner_products.j2.
  inner:
    doc: Inner products in f32.
    isa: [sse2, avx2, avx512skx, neon, neonfma, wasmsimd]
    types: [f32, f16]
    form: inner
    step: plain
  inner_madd:
    doc: Inner products of int16 pairs; bytes of A are widened as they are loaded.
    isa: [sse2, avx2, avx512skx, wasmsimd]
    types: *integers
    form: inner
    step: plain
    right: int16
    group: 2
    instructions: 2
  inner_dpbusd:
    doc: Inner products of bytes; those of A are made unsigned as they are loaded.
    isa: [avxvnni, avx512vnni]
    types: [s8s32, s8s16]
    form: inner
    step: biased
    group: 4
  inner_dot:
    doc: Inner products of bytes with sdot.
    isa: neondot
    types: *bytes
    form: inner
    step: plain
    left: int8
    right: int8
    group: 4
  inner_mla8:
    doc: Inner products of bytes, with pairs summed in 16 bits first.
    isa: neon
    requires: no_minus_128
    types: s8s32
    form: inner
    step: mla8
    group: 4
    instructions: 3
  inner_mlal8:
    doc: Inner products of bytes in int16 sums.
    isa: neon
    types: s8s16
    form: inner
    step: mlal8
    sum_bits: 16
    group: 2
    instructions: 2

# Callers force algorithms by name, so all of these ship.
variants:
  - {isa: scalar, method: broadcast, type: [f32, f16], rows: 3, columns: 4, ship: true}
  - {isa: scalar, method: mul16, type: *integers, rows: 2, columns: 4, ship: true}
  - {isa: scalar, method: unpacked, type: [f32, f16, s8s32, s8s16, s16s32, qu8s32], rows: 1, columns: 4, ship: true}
  - {isa: scalar, method: broadcast, type: f32, layout: mk4, rows: 4, columns: 2, ship: true}
  - {isa: scalar, method: broadcast, type: f16, layout: mk8, rows: 8, columns: 1, ship: true}
  - {isa: scalar, method: mul16, type: s8s32, layout: mk4, rows: 4, columns: 2, ship: true}
  - {isa: scalar, method: mul16, type: s16s32, layout: mk8, rows: 8, columns: 1, ship: true}

  # 128 bits
  - {isa: [sse2, wasmsimd], method: [broadcast, unpacked], type: f32, rows: 4, columns: 8, ship: true}
  - {isa: [sse2, wasmsimd], method: madd, type: *integers, rows: 4, columns: 8, ship: true}
  - {isa: [sse2, wasmsimd], method: inner, type: f32, rows: 4, columns: 1, ship: true}
  - {isa: [sse2, wasmsimd], method: inner_madd, type: s8s32, rows: 4, columns: 1, ship: true}
  - {isa: fma3, method: broadcast, type: f32, rows: 4, columns: 8, ship: true}

  # 256 bits
  - {isa: avx2, method: broadcast, type: f32, rows: 6, columns: 16, ship: true}
  - {isa: avx2, method: widened, type: f16, rows: 6, columns: 16, ship: true}
  - {isa: avx2, method: madd, type: *integers, rows: 6, columns: 16, ship: true}
  - {isa: avx2, method: unpacked, type: f32, rows: 6, columns: 16, ship: true}
  - {isa: avx2, method: unpacked, type: [f16, s8s32, s8s16, s16s32, qu8s32], rows: 1, columns: 32, ship: true}
  - {isa: avx2, method: inner, type: f32, rows: 4, columns: 2, ship: true}
  - {isa: avx2, method: inner, type: f16, rows: 4, columns: 1, ship: true}
  - {isa: avx2, method: inner_madd, type: *integers, rows: 4, columns: 1, ship: true}
  - {isa: avx2, method: broadcast, type: f32, layout: mk4, rows: 20, columns: 4, ship: true}
  - {isa: avx2, method: widened, type: f16, layout: mk8, rows: 24, columns: 4, ship: true, spills: x86_64}
  - {isa: avx2, method: madd, type: s8s32, layout: mk4, rows: 16, columns: 4, ship: true}
  - {isa: avx2, method: madd, type: s16s32, layout: mk8, rows: 16, columns: 5, ship: true, spills: x86_64}
  - {isa: avxvnni, method: dpbusd, type: *bytes, rows: 6, columns: 16, ship: true}
  - {isa: avxvnni, method: dpwssd, type: s16s32, rows: 6, columns: 16, ship: true}
  - {isa: avxvnni, method: inner_dpbusd, type: s8s32, rows: 4, columns: 2, ship: true}

  # 512 bits
  - {isa: avx512skx, method: broadcast, type: f32, rows: 6, columns: 64, ship: true}
  - {isa: avx512skx, method: widened, type: f16, rows: 6, columns: 64, ship: true}
  - {isa: avx512skx, method: madd, type: *integers, rows: 4, columns: 64, ship: true}
  - {isa: avx512skx, method: unpacked, type: f32, rows: 6, columns: 64, ship: true}
  - {isa: avx512skx, method: unpacked, type: [f16, s8s32, s16s32, qu8s32], rows: 1, columns: 64, ship: true}
  - {isa: avx512skx, method: unpacked, type: f32, rows: 8, columns: 48, ship: true}
  - {isa: avx512skx, method: narrow, type: f32, rows: 8, columns: 8, ship: true}
  - {isa: avx512skx, method: inner, type: f32, rows: 4, columns: 4, ship: true}
  - {isa: avx512skx, method: broadcast, type: f32, layout: mk4, rows: 32, columns: 12, ship: true}
  - {isa: avx512skx, method: tall, type: f16, layout: mk8, rows: 48, columns: 8, ship: true}
  - {isa: avx512skx, method: madd, type: s8s32, layout: mk4, rows: 16, columns: 12, ship: true}
  - {isa: avx512skx, method: madd, type: s16s32, layout: mk8, rows: 32, columns: 6, ship: true}
  - {isa: avx512vnni, method: dpbusd, type: *bytes, rows: 6, columns: 64, ship: true}
  - {isa: avx512vnni, method: dpwssd, type: s16s32, rows: 6, columns: 64, ship: true}
  - {isa: avx512vnni, method: inner_dpbusd, type: s8s32, rows: 4, columns: 4, ship: true}
  - {isa: avx512vnni, method: tall_dpwssd, type: s16s32, layout: mk8, rows: 48, columns: 8, ship: true}
  - {isa: avx512vnni, method: tall_dpbusd, type: s8s32, layout: mk4, rows: 64, columns: 4, ship: true}

  # Arm, within the 16 vector registers of Armv7
  - {isa: neon, method: broadcast, type: f32, rows: 4, columns: 12, ship: true, spills: armv7}
  - {isa: neon, method: unpacked, type: f32, rows: 4, columns: 8, ship: true}
  - {isa: neon, method: unpacked, type: [s8s32, s8s16, s16s32, qu8s32], rows: 2, columns: 16, ship: true}
  - {isa: neon, method: inner, type: f32, rows: 4, columns: 2, ship: true}
  - {isa: neon, method: lane, type: f32, layout: mk4, rows: 4, columns: 8, ship: true, spills: armv7}
  - {isa: neon, method: mul16, type: s16s32, rows: 12, columns: 4, ship: true}
  - {isa: neon, method: lane, type: s16s32, layout: mk8, rows: 8, columns: 4, ship: true}
  - {isa: neon, method: mlal_lane, type: [s8s32, qu8s32], rows: 4, columns: 8, ship: true}
  - {isa: neon, method: mul16, type: s8s32, layout: mk4, rows: 8, columns: 4, ship: true}
  - {isa: neon, method: inner_mla8, type: s8s32, layout: [row_major, mk4], rows: 4, columns: 2, ship: true, spills: armv7}
  - {isa: neon, method: mlal8, type: s8s16, rows: 4, columns: 8, ship: true}
  - {isa: neon, method: inner_mlal8, type: s8s16, rows: 4, columns: 2, ship: true}
  - {isa: neonfma, arch: armv7, method: broadcast, type: f32, rows: 4, columns: 12, ship: true, spills: armv7}
  - {isa: neonfma, method: lane, type: f16, rows: 3, columns: 8, ship: true, spills: armv7}
  - {isa: neonfma, method: lane, type: f16, layout: mk8, rows: 8, columns: 3, ship: true, spills: armv7}
  - {isa: neonfma, method: unpacked, type: f16, rows: 2, columns: 16, ship: true}
  - {isa: neonfma, method: inner, type: f16, rows: 4, columns: 1, ship: true}
  - {isa: neonfp16arith, method: broadcast16, type: f16, rows: 4, columns: 16, ship: true}
  - {isa: neonfp16arith, method: lane16, type: f16, layout: mk8, rows: 8, columns: 4, ship: true}
  - {isa: neondot, method: dot, type: s8s32, rows: 6, columns: 8, ship: true, spills: armv7}
  - {isa: neondot, method: dot, type: qu8s32, rows: 4, columns: 8, ship: true}
  - {isa: neondot, method: dot, type: s8s32, layout: mk4, rows: 8, columns: 6, ship: true, spills: armv7}
  - {isa: neondot, method: inner_dot, type: s8s32, rows: 4, columns: 2, ship: true}

  # AArch64, with its 32
  - {isa: neonfma, arch: aarch64, method: lane, type: f32, rows: 6, columns: 16, ship: true}
  - {isa: neonfma, arch: aarch64, method: lane, type: f32, layout: mk4, rows: 12, columns: 7, ship: true}
  - {isa: neonfma, arch: aarch64, method: lane, type: f16, rows: 5, columns: 16, ship: true, spills: aarch64}
  - {isa: neon, arch: aarch64, method: lane, type: s16s32, rows: 6, columns: 16, ship: true}
  - {isa: neon, arch: aarch64, method: mlal_lane, type: [s8s32, qu8s32], rows: 6, columns: 16, ship: true, spills: aarch64}
  - {isa: neonfp16arith, arch: aarch64, method: lane16, type: f16, rows: 6, columns: 32, ship: true}
  - {isa: neondot, arch: aarch64, method: dot_lane, type: *bytes, rows: 6, columns: 16, ship: true}
  - {isa: neoni8mm, method: mmla, type: *bytes, rows: 8, columns: 12, ship: true, spills: aarch64}

  # RISC-V.
  - {isa: rvv, method: broadcast, type: f32, rows: 6, columns: 16, ship: true}
