// Inlining and unrolling directives for kernels and their wrappers.
#pragma once

// Internal linkage matters: the linker keeps one copy of an ordinary inline function, and might
// keep the one that was compiled for an ISA which the CPU lacks.
#define KERNSMITH_INLINE static inline __attribute__((always_inline))

// Fully unrolls the loop that follows, so that arrays indexed by its counter live in registers.
// The loop's bounds must be constants.
#if defined(__clang__)
#define KERNSMITH_UNROLL _Pragma("clang loop unroll(full)")
#else
#define KERNSMITH_UNROLL _Pragma("GCC unroll 128")
#endif
