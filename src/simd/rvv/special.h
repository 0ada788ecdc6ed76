// The functions of src/simd/common/special.h on this base.
#pragma once

#include "src/simd/rvv/convert.h"
#include "src/simd/rvv/math.h"

// Builds on the headers above.
#include "src/simd/common/special.h"
