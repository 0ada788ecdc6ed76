# Every instruction set that kernels are built for. docs/spec-reference.md explains the keys.
# `needs` names bits of the CPU's feature words; an ISA also needs everything that it implies.
format: 1

architectures:
  x86_64: {macro: __x86_64__}
  aarch64: {macro: __aarch64__}
  armv7: {macro: __arm__}
  riscv64: {macro: __riscv}
  wasm32: {macro: __wasm32__}

isas:
  scalar:
    arch: [x86_64, aarch64, armv7, riscv64, wasm32]
    rank: 0
    copts: [-fno-tree-vectorize, -fno-tree-slp-vectorize]
    float: {simd: scalar, lanes: 1}
    int: {simd: scalar, lanes: 1}

  # x86-64
  sse:
    arch: x86_64
    rank: 10
    implies: scalar
    registers: 16
    copts: [-msse]
    float: {simd: sse, lanes: 4}
    int: {simd: scalar, lanes: 1}
  sse2:
    arch: x86_64
    rank: 11
    implies: sse
    copts: [-msse2]
    float: &sse {simd: sse, lanes: 4}
    int: *sse
  sse41:
    arch: x86_64
    rank: 12
    implies: sse2
    copts: [-msse4.1]
    cpuinfo: [x86_sse4_1]
    needs: {cpuid_1_ecx: [9, 19]}
    float: *sse
    int: *sse
  avx:
    arch: x86_64
    rank: 13
    implies: sse41
    copts: [-mavx]
    cpuinfo: [x86_avx]
    needs: {cpuid_1_ecx: [28], xcr0: [1, 2]}
    float: &avx {simd: avx, lanes: 8}
    int: *sse
  xop:
    arch: x86_64
    rank: 14
    implies: avx
    copts: [-mxop, -mno-fma]
    cpuinfo: [x86_xop]
    needs: {cpuid_80000001_ecx: [11, 16]}
    float: *avx
    int: *sse
    stand_in: {isa: avx, header: xop.h, experimental: true}
  f16c:
    arch: x86_64
    rank: 15
    implies: avx
    copts: [-mf16c]
    cpuinfo: [x86_f16c]
    needs: {cpuid_1_ecx: [29]}
    float: *avx
    int: *sse
  fma3:
    arch: x86_64
    rank: 16
    implies: f16c
    copts: [-mf16c, -mfma]
    cpuinfo: [x86_fma3]
    needs: {cpuid_1_ecx: [12]}
    float: *avx
    int: *sse
  avx2:
    arch: x86_64
    rank: 17
    implies: fma3
    copts: [-mf16c, -mfma, -mavx2]
    cpuinfo: [x86_avx2]
    needs: {cpuid_7_ebx: [5]}
    float: *avx
    int: *avx
  avxvnni:
    arch: x86_64
    rank: 18
    implies: avx2
    copts: [-mf16c, -mfma, -mavx2, -mavxvnni]
    needs: {cpuid_7_1_eax: [4]}
    float: *avx
    int: *avx
    stand_in: {isa: avx2, header: avxvnni.h}
  avx512skx:
    arch: x86_64
    rank: 19
    implies: avx2
    registers: 32
    copts: [-mf16c, -mfma, -mavx512f, -mavx512cd, -mavx512bw, -mavx512dq, -mavx512vl]
    cpuinfo: [x86_avx512f, x86_avx512cd, x86_avx512bw, x86_avx512dq, x86_avx512vl]
    needs: {cpuid_7_ebx: [16, 17, 28, 30, 31], xcr0: [5, 6, 7]}
    float: &avx512 {simd: avx512, lanes: 16}
    int: *avx512
    stand_in: {isa: avx2, header: avx512.h}
  avx512vnni:
    arch: x86_64
    rank: 20
    implies: avx512skx
    copts: [-mf16c, -mfma, -mavx512f, -mavx512cd, -mavx512bw, -mavx512dq, -mavx512vl, -mavx512vnni]
    cpuinfo: [x86_avx512vnni]
    needs: {cpuid_7_ecx: [11]}
    float: *avx512
    int: *avx512
    stand_in: {isa: avx2, header: avx512vnni.h}
  avx512vbmi:
    arch: x86_64
    rank: 21
    implies: avx512vnni
    copts:
      [-mf16c, -mfma, -mavx512f, -mavx512cd, -mavx512bw, -mavx512dq, -mavx512vl, -mavx512vnni,
       -mavx512vbmi]
    cpuinfo: [x86_avx512vbmi]
    needs: {cpuid_7_ecx: [1]}
    float: *avx512
    int: *avx512
    stand_in: {isa: avx2, header: avx512vbmi.h}
  amx:
    arch: x86_64
    rank: 22
    implies: avx512vbmi
    copts:
      [-mf16c, -mfma, -mavx512f, -mavx512cd, -mavx512bw, -mavx512dq, -mavx512vl, -mavx512vnni,
       -mamx-tile, -mamx-int8]
    needs: {cpuid_7_edx: [24, 25], xcr0: [17, 18], xstate_permitted: [18]}
    float: *avx512
    int: *avx512
    stand_in: {isa: avx2, header: amx.h}

  # Arm. On AArch64 the first three are part of the baseline.
  neon:
    arch: [aarch64, armv7]
    rank: 10
    implies: scalar
    registers: {aarch64: 32, armv7: 16}
    copts: {aarch64: [], armv7: [-mfpu=neon]}
    needs: {armv7_hwcap: [12]}
    float: &neon {simd: neon, lanes: 4}
    int: *neon
  neonfma:
    arch: [aarch64, armv7]
    rank: 11
    implies: neon
    copts: {aarch64: [], armv7: [-mfpu=neon-vfpv4]}
    cpuinfo: [arm_neon_fma]
    needs: {armv7_hwcap: [16]}
    float: *neon
    int: *neon
  neonv8:
    arch: [aarch64, armv7]
    rank: 12
    implies: neonfma
    copts: {aarch64: [], armv7: [-march=armv8-a, -mfpu=neon-fp-armv8]}
    cpuinfo: [arm_neon_v8]
    needs: {armv7_hwcap2: [4]}  # No bit says "ARMv8", but only ARMv8 has CRC32.
    float: *neon
    int: *neon
  neonfp16arith:
    arch: [aarch64, armv7]
    rank: 13
    implies: neonv8
    copts: {aarch64: [-march=armv8.2-a+fp16], armv7: [-march=armv8.2-a+fp16, -mfpu=neon-fp-armv8]}
    cpuinfo: [arm_neon_fp16_arith]
    needs: {aarch64_hwcap: [9, 10], armv7_hwcap: [22, 23]}
    float: *neon
    int: *neon
  neondot:
    arch: [aarch64, armv7]
    rank: 14
    implies: neonv8
    copts:
      aarch64: [-march=armv8.2-a+dotprod]
      armv7: [-march=armv8.2-a+dotprod, -mfpu=neon-fp-armv8]
    cpuinfo: [arm_neon_dot]
    needs: {aarch64_hwcap: [20], armv7_hwcap: [24]}
    float: *neon
    int: *neon
  neoni8mm:
    arch: aarch64
    rank: 15
    implies: [neondot, neonfp16arith]
    copts: [-march=armv8.2-a+dotprod+i8mm]
    needs: {aarch64_hwcap2: [13]}
    float: *neon
    int: *neon

  # RISC-V, with vectors of 128 bits or more.
  rvv:
    arch: riscv64
    rank: 10
    implies: scalar
    registers: 32
    # The wrappers use clang's builtins, and only clang takes the last flag.
    copts: [-march=rv64gcv, -mno-relax, -fslp-vectorize]
    needs: {riscv64_hwcap: [21]}
    float: &rvv {simd: rvv, lanes: 4}
    int: *rvv

  # WebAssembly. An engine rejects a module whole, so whatever was built can run.
  wasm:
    arch: wasm32
    rank: 1
    implies: scalar
    copts: [-fno-tree-vectorize, -fno-tree-slp-vectorize]
    float: {simd: scalar, lanes: 1}
    int: {simd: scalar, lanes: 1}
  wasmsimd:
    arch: wasm32
    rank: 10
    implies: wasm
    copts: [-msimd128]
    float: &wasm {simd: wasm, lanes: 4}
    int: *wasm
  wasmrelaxed:
    arch: wasm32
    rank: 11
    implies: wasmsimd
    copts: [-msimd128, -mrelaxed-simd]
    float: *wasm
    int: *wasm
