// AVX-512 VBMI on AVX2. SIMDe has all of it.
#pragma once

#include "test/harness/stand_in/avx512vnni.h"

#define __AVX512VBMI__ 1
