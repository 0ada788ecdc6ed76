// The two dot products of VNNI, on AVX2.
#pragma once

#include <immintrin.h>

namespace kernsmith::stand_in {

static inline __m256i DotPairs(__m256i sums, __m256i a, __m256i b) {
  return _mm256_add_epi32(sums, _mm256_madd_epi16(a, b));
}

// Even and odd bytes are widened apart, since vpmaddubsw would saturate.
static inline __m256i DotQuads(__m256i sums, __m256i unsigned_bytes, __m256i signed_bytes) {
  sums = DotPairs(sums, _mm256_and_si256(unsigned_bytes, _mm256_set1_epi16(0xFF)),
                  _mm256_srai_epi16(_mm256_slli_epi16(signed_bytes, 8), 8));
  return DotPairs(sums, _mm256_srli_epi16(unsigned_bytes, 8), _mm256_srai_epi16(signed_bytes, 8));
}

}  // namespace kernsmith::stand_in
