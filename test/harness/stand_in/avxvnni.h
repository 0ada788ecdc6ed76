// AVX-VNNI on AVX-512 VNNI, whose 128- and 256-bit instructions differ only in their encoding.
#pragma once

#include <immintrin.h>

#define _mm_dpbusd_avx_epi32 _mm_dpbusd_epi32
#define _mm_dpwssd_avx_epi32 _mm_dpwssd_epi32
#define _mm256_dpbusd_avx_epi32 _mm256_dpbusd_epi32
#define _mm256_dpwssd_avx_epi32 _mm256_dpwssd_epi32
#define KERNSMITH_VNNI_ENCODING "%{evex%}"

// The wrappers must take the branches that they take in the real build.
#define __AVXVNNI__ 1
#undef __AVX512F__
#undef __AVX512BW__
#undef __AVX512CD__
#undef __AVX512DQ__
#undef __AVX512VL__
#undef __AVX512VNNI__
