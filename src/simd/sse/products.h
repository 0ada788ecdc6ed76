// What matrix multiplication needs of this base. See src/simd/common/products.h.
#pragma once

#include "src/simd/sse/dot.h"
#include "src/simd/sse/int.h"

// Builds on the headers above.
#include "src/simd/common/products.h"
