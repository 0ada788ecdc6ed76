// 16-bit lanes on this base. See src/simd/common/words.h.
#pragma once

#include "src/simd/avx512/int.h"

// Builds on the header above.
#include "src/simd/common/words.h"
