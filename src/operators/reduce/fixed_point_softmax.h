// The fixed-point arithmetic of TensorFlow Lite's reference softmax.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "src/kernels/requantize/fixed_point.h"

namespace kernsmith {

// With 31 fractional bits, by how far an 8-bit code lies below its row's largest.
using ByteExponentials = std::array<int32_t, 256>;
ByteExponentials FixedPointExponentials(double beta_times_scale);

// Turns a row's exponentials into shares of their sum.
class FixedPointNormalizer {
 public:
  // Of the sum, which has 19 fractional bits.
  static uint32_t Summand(int32_t exponential) {
    return (static_cast<uint32_t>(exponential) + 2048) >> 12;
  }

  FixedPointNormalizer(uint64_t sum, int output_bits);

  // From 0 to 2^output_bits.
  int32_t operator()(int32_t exponential) const {
    return RoundedShiftRight(RoundedHighProduct(reciprocal_, exponential), shift_);
  }

 private:
  int32_t reciprocal_;
  int shift_;
};

// From int16 codes to 32768ths, through two interpolated tables. No exponent is below -10.
class Int16Softmax {
 public:
  using Table = std::array<int16_t, 513>;

  explicit Int16Softmax(double beta_times_scale);

  // The row is not empty. The output may be the input.
  void RunRow(const int16_t* input, int16_t* output, size_t size) const;

 private:
  FixedPoint step_;
  Table exponentials_;
  Table reciprocals_;
};

}  // namespace kernsmith
