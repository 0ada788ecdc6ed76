#include "src/kernels/elementwise/linear_sum.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstdlib>

#include "src/base/quantization.h"

namespace kernsmith {
namespace {

// Rounding a weight costs up to 128 / 2^shift of an output code for each of the 255 steps of each
// operand. From this shift up, that is less than one code in all.
constexpr int kMinShift = 16;
constexpr int kMaxShift = 30;
constexpr int kWeightShift = 8;  // The 256 of LinearSum's formula.

struct Term {
  double ratio;  // Output codes for one input code.
  int32_t zero_point;

  int32_t Reach() const { return std::max(127 - zero_point, zero_point + 128); }
  double Largest() const { return std::abs(ratio) * Reach(); }
  double Weight(int shift) const { return std::ldexp(ratio, shift - kWeightShift); }
  int16_t CoarseWeight(int shift) const { return static_cast<int16_t>(std::lround(Weight(shift))); }
  // With kWeightShift more bits.
  int32_t FullWeight(int shift) const {
    return static_cast<int32_t>(std::lround(std::ldexp(ratio, shift)));
  }
  // The most that rounding it adds to a sum, in units of 2^-shift codes.
  double FullWeightError(int shift) const {
    return std::abs(std::ldexp(ratio, shift) - FullWeight(shift)) * Reach();
  }
};

int32_t SignedZeroPoint(const TensorFormat& format) {
  return Recode(format, DataType::kInt8).zero_point;
}

// The largest shift at which the weights fit int16 and every sum fits int32, or 0.
int ChooseShift(const Term& a, const Term& b, int32_t output_zero_point) {
  const double largest = a.Largest() + b.Largest() + std::abs(output_zero_point) + 2;
  for (int shift = kMaxShift; shift >= kMinShift; --shift) {
    const double weight = std::max(std::abs(a.Weight(shift)), std::abs(b.Weight(shift)));
    if (weight <= INT16_MAX && std::ldexp(largest, shift) <= INT32_MAX) return shift;
  }
  return 0;
}

// How far apart the reference's value before its last rounding and the finely weighted sum can
// be, in units of 2^-shift codes. The reference is within three of its own units of the real sum,
// since it rounds one term and one product.
int32_t TieMargin(const Term& a, const Term& b, int shift) {
  const double reference_unit = std::ldexp(2 * std::max(a.ratio, std::abs(b.ratio)), -kSumHeadroom);
  const double error =
      std::ldexp(3 * reference_unit, shift) + a.FullWeightError(shift) + b.FullWeightError(shift);
  return static_cast<int32_t>(error) + 1;
}

}  // namespace

LinearSum MakeLinearSum(const BinaryParams& params, int b_sign, Requantization mode) {
  const double output_scale = params.output.scale;
  const Term a{params.a.scale / output_scale, SignedZeroPoint(params.a)};
  const Term b{b_sign * (params.b.scale / output_scale), SignedZeroPoint(params.b)};
  const int32_t output_zero_point = SignedZeroPoint(params.output);
  const int shift = ChooseShift(a, b, output_zero_point);

  LinearSum sum{};
  if (shift == 0) return sum;  // With no sure bits, tflite mode always takes the reference's steps.
  sum.shift = shift;
  int64_t bias = std::llround(std::ldexp(output_zero_point + 0.5, shift));

  if (mode == Requantization::kTflite) {
    const int32_t a_weight = a.FullWeight(shift), b_weight = b.FullWeight(shift);
    sum.a_weight = static_cast<int16_t>(a_weight >> kWeightShift);
    sum.b_weight = static_cast<int16_t>(b_weight >> kWeightShift);
    sum.a_fine_weight = static_cast<uint8_t>(a_weight);
    sum.b_fine_weight = static_cast<uint8_t>(b_weight);
    // Adding the margin moves the doubtful sums on both sides of a tie to just above it.
    const int32_t margin = TieMargin(a, b, shift);
    bias += margin;
    const uint32_t window = std::bit_ceil(static_cast<uint32_t>(2 * margin));
    sum.sure_bits = static_cast<int32_t>(((uint32_t{1} << shift) - 1) & ~(window - 1));
  } else {
    sum.a_weight = a.CoarseWeight(shift);
    sum.b_weight = b.CoarseWeight(shift);
  }
  bias -= int64_t{sum.a_weight * a.zero_point + sum.b_weight * b.zero_point} << kWeightShift;
  bias -= sum.a_fine_weight * a.zero_point + sum.b_fine_weight * b.zero_point;
  sum.bias = static_cast<int32_t>(bias);  // It may wrap: only the whole sum has to fit.
  return sum;
}

}  // namespace kernsmith
