// The functions of src/simd/common/special.h on this base.
#pragma once

#include "src/simd/neon/convert.h"
#include "src/simd/neon/math.h"

// Builds on the headers above.
#include "src/simd/common/special.h"
