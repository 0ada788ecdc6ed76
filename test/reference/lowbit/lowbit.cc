#include "test/reference/lowbit/lowbit.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numeric>

namespace kernsmith::reference {

QuantizedRow QuantizeRow(std::span<const float> row, bool symmetric) {
  QuantizedRow result = {.codes = std::vector<int32_t>(row.size())};
  float low = 0, high = 0;
  for (const float value : row) {
    if (!std::isfinite(value)) {
      result.scale = NAN;
      return result;
    }
    low = std::min(low, value);
    high = std::max(high, value);
  }
  const float largest = std::max(-low, high);
  if (largest < FLT_MIN) return result;
  float factor = 127 / largest;
  result.scale = largest / 127;
  if (!symmetric) {
    const double step = (static_cast<double>(high) - low) / 255;
    result.scale = static_cast<float>(step);
    result.zero_point = static_cast<int32_t>(std::lround(-128 - low / step));
    factor = 1 / result.scale;
  }
  for (size_t i = 0; i < row.size(); ++i) {
    const auto steps = static_cast<int32_t>(std::lround(row[i] * std::min(factor, FLT_MAX)));
    result.codes[i] = std::clamp(result.zero_point + steps, -128, 127);
  }
  return result;
}

LowbitMatrix LowbitMatrix::Draw(Random& random, size_t bits, size_t columns, size_t depth,
                                size_t block) {
  const int32_t lowest = -(1 << (bits - 1)), highest = -lowest - 1;
  LowbitMatrix matrix = {bits, columns, depth, block,
                         random.Ints(columns * depth, lowest, highest)};
  // Columns of one extreme code find sums that saturate.
  for (size_t n = 0; n < columns; ++n) {
    if (random.Int(0, 4) != 0) continue;
    std::fill_n(&matrix.codes[n * depth], depth, random.Pick({lowest, highest}));
  }
  if (block == 0) {
    matrix.scales = random.Floats(columns, 0.001F, 0.1F);
    return matrix;
  }
  // Any float16, subnormal ones too.
  for (size_t i = 0; i < columns * depth / block; ++i) {
    const int exponent = random.Pick({0, 1, 7, 8, 9}), fraction = random.Int(0, 1023);
    const bool negative = random.Int(0, 3) == 0;
    const auto significand = static_cast<float>(exponent == 0 ? 2 * fraction : 1024 + fraction);
    matrix.scales.push_back(std::ldexp(negative ? -significand : significand, exponent - 25));
  }
  return matrix;
}

std::vector<uint8_t> LowbitMatrix::Bytes() const {
  std::vector<uint8_t> bytes((codes.size() * bits + 7) / 8);
  for (size_t i = 0; i < codes.size(); ++i) {
    bytes[i * bits / 8] |= (codes[i] & ((1 << bits) - 1)) << (i * bits % 8);
  }
  return bytes;
}

float LowbitDot(const QuantizedRow& row, const LowbitMatrix& weights, size_t column,
                Fusion fusion) {
  const size_t depth = weights.depth, block = weights.block;
  const int32_t* codes = &weights.codes[column * depth];
  if (block == 0) {
    int64_t sum = 0;
    for (size_t k = 0; k < depth; ++k) sum += int64_t{row.codes[k] - row.zero_point} * codes[k];
    return static_cast<float>(sum) * (weights.scales[column] * row.scale);
  }
  const float* scales = &weights.scales[column * (depth / block)];
  float total = 0;
  for (size_t k = 0; k < depth; k += block) {
    total -=
        static_cast<float>(std::accumulate(codes + k, codes + k + block, 0)) * scales[k / block];
  }
  total *= static_cast<float>(row.zero_point);
  for (size_t k = 0; k < depth; k += 32) {
    const auto sum =
        static_cast<float>(std::inner_product(codes + k, codes + k + 32, &row.codes[k], 0));
    const float scale = scales[k / block];
    total = fusion == Fusion::kFused ? std::fma(sum, scale, total) : sum * scale + total;
  }
  return total * row.scale;
}

ExactDot ExactLowbitDot(const QuantizedRow& row, const LowbitMatrix& weights, size_t column) {
  ExactDot dot;
  for (size_t k = 0; k < weights.depth; ++k) {
    const size_t at = column * weights.depth + k;
    const double scale = weights.scales[weights.block == 0 ? column : at / weights.block];
    const double weight = scale * weights.codes[at] * row.scale;
    dot.value += weight * (row.codes[k] - row.zero_point);
    dot.magnitude += std::abs(weight) * (std::abs(row.codes[k]) + std::abs(row.zero_point));
  }
  return dot;
}

}  // namespace kernsmith::reference
