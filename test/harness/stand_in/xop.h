// XOP on AVX, through SIMDe. Add an intrinsic here when a kernel first uses it.
#pragma once

#include <simde/x86/xop.h>
#include <x86intrin.h>

#define __XOP__ 1
#define _mm_macc_epi16 simde_mm_macc_epi16
#define _mm_macc_epi32 simde_mm_macc_epi32
#define _mm_maccd_epi16 simde_mm_maccd_epi16
#define _mm_maddd_epi16 simde_mm_maddd_epi16
