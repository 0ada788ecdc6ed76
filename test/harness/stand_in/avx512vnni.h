// AVX-512 VNNI on AVX2.
#pragma once

#include "test/harness/stand_in/avx512.h"
#include "test/harness/stand_in/vnni.h"

// SIMDe has these, but slowly, and adds in signed C where the instructions wrap.
#undef _mm256_dpbusd_epi32
#undef _mm256_dpwssd_epi32
#undef _mm512_dpbusd_epi32
#undef _mm512_dpwssd_epi32

namespace kernsmith {

#define KERNSMITH_DOT(name, dot)                                                  \
  KERNSMITH_IMITATION __m256i _mm256_##name(__m256i sums, __m256i a, __m256i b) { \
    return dot(sums, a, b);                                                       \
  }                                                                               \
  KERNSMITH_IMITATION __m512i _mm512_##name(__m512i sums, __m512i a, __m512i b) { \
    return stand_in::ByHalves<__m512i, __m256i, __m256i>(dot, sums, a, b);        \
  }
KERNSMITH_DOT(dpbusd_epi32, stand_in::DotQuads)
KERNSMITH_DOT(dpwssd_epi32, stand_in::DotPairs)

}  // namespace kernsmith

#define __AVX512VNNI__ 1
