#include "src/kernels/elementwise/linear_sum.h"

#include <algorithm>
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

  double Largest() const { return std::abs(ratio) * std::max(127 - zero_point, zero_point + 128); }
  double Weight(int shift) const { return std::ldexp(ratio, shift - kWeightShift); }
  int16_t CoarseWeight(int shift) const { return static_cast<int16_t>(std::lround(Weight(shift))); }
  int16_t FineWeight(int shift) const {
    const double rest = Weight(shift) - CoarseWeight(shift);
    return static_cast<int16_t>(std::lround(std::ldexp(rest, kFineWeightBits)));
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
// since it rounds one term and one product; the fine weights and their shift lose at most 4.
int32_t TieMargin(const Term& a, const Term& b, int shift) {
  const double reference_unit = std::ldexp(2 * std::max(a.ratio, std::abs(b.ratio)), -kSumHeadroom);
  return static_cast<int32_t>(std::ceil(std::ldexp(3 * reference_unit, shift))) + 4;
}

}  // namespace

LinearSum MakeLinearSum(const BinaryParams& params, int b_sign, Requantization mode) {
  const double output_scale = params.output.scale;
  const Term a{params.a.scale / output_scale, SignedZeroPoint(params.a)};
  const Term b{b_sign * (params.b.scale / output_scale), SignedZeroPoint(params.b)};
  const int32_t output_zero_point = SignedZeroPoint(params.output);
  const int shift = ChooseShift(a, b, output_zero_point);

  LinearSum sum{};
  if (shift == 0) {
    sum.tie_window = 1;  // Every sum is 0, and so counts as a tie.
    return sum;
  }
  sum.shift = shift;
  sum.a_weight = a.CoarseWeight(shift);
  sum.b_weight = b.CoarseWeight(shift);
  int64_t bias = std::llround(std::ldexp(output_zero_point + 0.5, shift));
  bias -= int64_t{sum.a_weight * a.zero_point + sum.b_weight * b.zero_point} << kWeightShift;

  if (mode == Requantization::kTflite) {
    sum.a_fine_weight = a.FineWeight(shift);
    sum.b_fine_weight = b.FineWeight(shift);
    const int32_t fine = sum.a_fine_weight * a.zero_point + sum.b_fine_weight * b.zero_point;
    bias -= std::llround(std::ldexp(fine, kWeightShift - kFineWeightBits));
    // Adding the margin moves the doubtful sums on both sides of a tie to just above it.
    const int32_t margin = TieMargin(a, b, shift);
    bias += margin;
    sum.tie_window = 2 * margin + 1;
  }
  sum.bias = static_cast<int32_t>(bias);  // It may wrap: only the whole sum has to fit.
  return sum;
}

}  // namespace kernsmith
