// XOP on AVX, through SIMDe. Add an intrinsic here when a kernel first uses it.
#pragma once

#include <simde/x86/xop.h>
#include <x86intrin.h>

#define __XOP__ 1
#define _mm_macc_epi16 simde_mm_macc_epi16
// The instructions wrap, but SIMDe adds in signed C, so the 32-bit sums are added here.
#define KERNSMITH_WRAPPING(product, a, b, c) _mm_add_epi32(product(a, b, _mm_setzero_si128()), c)
#define _mm_macc_epi32(a, b, c) KERNSMITH_WRAPPING(simde_mm_macc_epi32, a, b, c)
#define _mm_maccd_epi16(a, b, c) KERNSMITH_WRAPPING(simde_mm_maccd_epi16, a, b, c)
#define _mm_maddd_epi16(a, b, c) KERNSMITH_WRAPPING(simde_mm_maddd_epi16, a, b, c)
