#include "src/operators/matmul/requantize_sums.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "src/base/errors.h"
#include "src/base/quantization.h"

namespace kernsmith {

Result<SumRequantizer> SumRequantizer::Create(const TensorFormat& a, const TensorFormat& b,
                                              const TensorFormat& output, Requantization mode) {
  // TensorFlow Lite too rounds this product to f32.
  const float product = a.scale * b.scale;
  SumRequantizer result;
  result.mode_ = mode;
  result.scale_ = product / output.scale;
  if (!std::isfinite(result.scale_)) {
    return InvalidArgument("the inputs' scales over the output's are not finite");
  }
  result.fixed_scale_ =
      ToFixedPoint(mode == Requantization::kTflite
                       ? static_cast<double>(product) / static_cast<double>(output.scale)
                       : static_cast<double>(result.scale_));
  result.zero_point_ = output.zero_point;
  result.min_ = FullRange(output.type).min - output.zero_point;
  result.max_ = FullRange(output.type).max - output.zero_point;
  return result;
}

void SumRequantizer::Run(size_t count, const int32_t* sums, uint8_t* codes) const {
  // Copies, since a store of bytes might alias the members.
  const int32_t min = min_;
  const int32_t max = max_;
  const FixedPoint fixed = fixed_scale_;
  const auto each = [&, zero_point = zero_point_](auto scale) {
    for (size_t i = 0; i < count; ++i) codes[i] = static_cast<uint8_t>(scale(sums[i]) + zero_point);
  };
  if (mode_ == Requantization::kFp32) {
    // Adding this rounds to even, and leaves the integer in the low bits.
    static constexpr float kMagic = 0x1.8p23f;
    return each([low = static_cast<float>(min), high = static_cast<float>(max),
                 scale = scale_](int32_t sum) {
      const float clamped = std::min(std::max(static_cast<float>(sum) * scale, low), high);
      return std::bit_cast<int32_t>(clamped + kMagic) - std::bit_cast<int32_t>(kMagic);
    });
  }
  if (mode_ == Requantization::kTflite) {
    return each([=](int32_t sum) { return std::clamp(ApplyFixedPoint(sum, fixed), min, max); });
  }
  // The multiplier holds an f32 exactly. With a shift of 1, any sum but 0 saturates already.
  const int shift = std::max(31 - fixed.exponent, 1);
  each([=](int32_t sum) {
    const int64_t rounded =
        (int64_t{sum} * fixed.multiplier + (int64_t{1} << (shift - 1))) >> shift;
    return static_cast<int32_t>(std::clamp<int64_t>(rounded, min, max));
  });
}

}  // namespace kernsmith
