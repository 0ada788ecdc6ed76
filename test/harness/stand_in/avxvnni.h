// AVX-VNNI on AVX2.
#pragma once

#include <immintrin.h>

#include "test/harness/stand_in/lanes.h"
#include "test/harness/stand_in/vnni.h"

#undef _mm256_dpbusd_avx_epi32
#undef _mm256_dpwssd_avx_epi32

// Kernels are in this namespace, so these hide the compiler's own.
namespace kernsmith {

KERNSMITH_IMITATION __m256i _mm256_dpbusd_avx_epi32(__m256i sums, __m256i a, __m256i b) {
  return stand_in::DotQuads(sums, a, b);
}
KERNSMITH_IMITATION __m256i _mm256_dpwssd_avx_epi32(__m256i sums, __m256i a, __m256i b) {
  return stand_in::DotPairs(sums, a, b);
}

}  // namespace kernsmith

// The wrappers must take the branches that they take in the real build.
#define __AVXVNNI__ 1
