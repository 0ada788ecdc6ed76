// What matrix multiplication needs of this base. See src/simd/common/products.h.
#pragma once

#include "src/simd/rvv/dot.h"
#include "src/simd/rvv/int.h"

// Builds on the headers above.
#include "src/simd/common/products.h"
