// Dynamic quantization and low-bit products, written for clarity.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "src/base/random.h"

namespace kernsmith::reference {

// Code q stands for scale * (q - zero_point). Codes are from -128 to 127.
struct QuantizedRow {
  float scale = 0;
  int32_t zero_point = 0;
  std::vector<int32_t> codes;
};

QuantizedRow QuantizeRow(std::span<const float> row, bool symmetric);

struct LowbitMatrix {
  size_t bits;
  size_t columns;
  size_t depth;
  size_t block;                // 0 for a scale for each column.
  std::vector<int32_t> codes;  // [columns, depth]
  std::vector<float> scales;   // [columns], or [columns, depth / block]

  static LowbitMatrix Draw(Random& random, size_t bits, size_t columns, size_t depth, size_t block);

  // Two's complement, with the first code in the lowest bits.
  std::vector<uint8_t> Bytes() const;
};

enum class Fusion { kFused, kUnfused };

// One row by one column, with the roundings that the documentation gives.
float LowbitDot(const QuantizedRow& row, const LowbitMatrix& weights, size_t column, Fusion fusion);

// The same with no rounding to speak of, and the sum of its terms' magnitudes.
struct ExactDot {
  double value = 0;
  double magnitude = 0;
};
ExactDot ExactLowbitDot(const QuantizedRow& row, const LowbitMatrix& weights, size_t column);

}  // namespace kernsmith::reference
