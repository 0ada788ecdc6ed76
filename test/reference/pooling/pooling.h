// Pooling and means, written to be read. Codes are given as their values.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernsmith/layers.h"
#include "kernsmith/types.h"

namespace kernsmith::reference {

// For each output element, in order, the indices of the input elements behind it.
using Groups = std::vector<std::vector<size_t>>;

Groups PoolWindows(const Shape& shape, const PoolParams& params);
Groups ReducedGroups(const Shape& shape, const std::vector<size_t>& axes);

// numerator / denominator, with ties away from zero.
int64_t DivideRounded(int64_t numerator, int64_t denominator);

// value * multiplier * 2^(exponent - 31), with TensorFlow Lite's two roundings.
int64_t ScaleFixedPoint(int64_t value, int64_t multiplier, int exponent);

// The mean of `count` codes that add up to `sum`, before the output's zero point and clamp. The
// input's zero point has been taken from each.
int64_t QuantizedMean(int64_t sum, int64_t count, double scale_ratio);

}  // namespace kernsmith::reference
