// From the int32 sums of a product to 8-bit codes.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernsmith/status.h"
#include "kernsmith/types.h"
#include "src/kernels/requantize/fixed_point.h"

namespace kernsmith {

class SumRequantizer {
 public:
  // All three formats are valid and 8-bit.
  static Result<SumRequantizer> Create(const TensorFormat& a, const TensorFormat& b,
                                       const TensorFormat& output, Requantization mode);

  void Run(size_t count, const int32_t* sums, uint8_t* codes) const;

 private:
  Requantization mode_ = Requantization::kFp32;
  float scale_ = 0;
  FixedPoint fixed_scale_{};
  int32_t zero_point_ = 0;
  // The output's range, less its zero point.
  int32_t min_ = 0;
  int32_t max_ = 0;
};

}  // namespace kernsmith
