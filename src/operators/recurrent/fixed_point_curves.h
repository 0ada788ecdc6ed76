// The curves of TensorFlow Lite's integer LSTM, with its every rounding.
// Qn means an int16 with n integer bits: the code q stands for q * 2^(n - 15).
#pragma once

#include <cstdint>

#include "src/kernels/requantize/fixed_point.h"

namespace kernsmith {

// The reference works out most of its factors in float, where they can overflow.
FixedPoint FactorOf(double value);

// From Q3 to Q0.
int32_t FixedPointLogistic(int32_t x);

// From Q(integer_bits), which is 0 to 6, to Q0.
int32_t FixedPointTanh(int32_t x, int integer_bits);

// 1 / sqrt(x) for x >= 1. The multiplier may be below 2^30.
FixedPoint FixedPointInverseRoot(int32_t x);

}  // namespace kernsmith
