#include "src/kernels/elementwise/binary_params.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "src/base/errors.h"
#include "src/base/quantization.h"
#include "src/kernels/elementwise/linear_sum.h"
#include "src/kernels/requantize/pack.h"

namespace kernsmith {
namespace {

Status CheckParams(const BinaryParams& params) {
  if (params.a.type != params.output.type || params.b.type != params.output.type) {
    return InvalidArgument("the inputs are ", params.a.type, " and ", params.b.type,
                           " and the output is ", params.output.type, "; all must be one type");
  }
  if (std::isnan(params.min) || std::isnan(params.max) || params.min > params.max) {
    return InvalidArgument("the clamp from ", params.min, " to ", params.max, " is not a range");
  }
  KERNSMITH_RETURN_IF_ERROR(CheckInputFormat(params.a, "first input"));
  KERNSMITH_RETURN_IF_ERROR(CheckInputFormat(params.b, "second input"));
  return CheckOutputFormat(params.output);
}

int32_t NearestInteger(float bound) {
  return static_cast<int32_t>(std::clamp<double>(RoundHalfAway(bound), INT32_MIN, INT32_MAX));
}

PackedScale PackForTflite(double scale) {
  const ChannelScale channel = {.single = 0, .precise = scale};
  PackedScale packed{};
  PackScales(Requantization::kTflite, &channel, 1, 1, reinterpret_cast<std::byte*>(packed.words));
  return packed;
}

// TensorFlow Lite brings both operands to twice the larger of their scales, which this returns.
double SetCommonScale(const BinaryParams& params, BinaryKernelParams& out) {
  const double common = 2.0 * std::max(params.a.scale, params.b.scale);
  out.a_scale = PackForTflite(common == 0 ? 0 : params.a.scale / common);
  out.b_scale = PackForTflite(common == 0 ? 0 : params.b.scale / common);
  return common;
}

void SetSum(const BinaryParams& params, int b_sign, Requantization mode, BinaryKernelParams& out) {
  const double common = SetCommonScale(params, out);
  out.output_scale = PackForTflite(std::ldexp(common / params.output.scale, -kSumHeadroom));
  out.sum = MakeLinearSum(params, b_sign, mode);
  out.b_sign = b_sign;
  out.needs_real_arithmetic = mode != Requantization::kTflite && out.sum.shift == 0;
}

void SetSquaredDifference(const BinaryParams& params, Requantization mode,
                          BinaryKernelParams& out) {
  const double unit = std::ldexp(SetCommonScale(params, out), -kSquaredDifferenceHeadroom);
  out.output_scale = PackForTflite(unit * unit / params.output.scale);
  // The operand of the smaller scale is rounded to whole units, by up to 3/4 of one. A square that
  // does not saturate multiplies that error by up to 32 / sqrt(output scale).
  const double smaller = std::min(params.a.scale, params.b.scale);
  const bool rounds = smaller != 0 && std::fmod(smaller, unit) != 0;
  out.needs_real_arithmetic =
      mode != Requantization::kTflite && rounds && 24 * unit > std::sqrt(params.output.scale) / 2;
}

// From this scale up every product of codes but 0 saturates, and up to it none overflows int32.
constexpr float kLargestProductScale = 256;

// Both modes give floor(p * scale + 1/2), except that tflite's first rounding, to 2^exponent of a
// code, moves p * scale half of that away from zero.
SplitScale Split(Requantization mode, float scale) {
  constexpr float kSmallest = 0x1p-18f;  // Every product already gives 0.
  int exponent = 0;
  const float fraction = std::frexp(std::clamp(scale, kSmallest, kLargestProductScale), &exponent);
  constexpr int kDigits = std::numeric_limits<float>::digits;
  const auto multiplier = static_cast<int32_t>(std::ldexp(fraction, kDigits));
  const int shift = kDigits - kProductSplit - exponent;
  const int32_t half = int32_t{1} << (shift - 1);
  const int32_t nudge = mode == Requantization::kTflite && exponent < 0 ? half >> -exponent : 0;
  return {.high = multiplier >> kProductSplit,
          .low = multiplier % (1 << kProductSplit),
          .rounding = half + nudge,
          .negative_rounding = half - nudge,
          .shift = shift};
}

// In float, unless the product alone would lose digits.
float ProductScale(const BinaryParams& params, Requantization mode) {
  const float product = params.a.scale * params.b.scale;
  if (mode == Requantization::kTflite || product >= FLT_MIN) return product / params.output.scale;
  return static_cast<float>(double{params.a.scale} * params.b.scale / params.output.scale);
}

Status SetProduct(const BinaryParams& params, float scale, Requantization mode,
                  BinaryKernelParams& out) {
  if (!std::isfinite(scale)) {
    return InvalidArgument("the input scales ", params.a.scale, " and ", params.b.scale,
                           " over the output scale ", params.output.scale, " are not finite");
  }
  out.real_scale = std::min(scale, kLargestProductScale);
  out.product_scale = Split(mode, scale);
  return {};
}

// A quotient of codes is 0 or within a factor of 255 of 1, so beyond these limits the scale makes
// no difference. They keep subnormals, which Armv7 flushes, out of the kernels.
float QuotientScale(const BinaryParams& params) {
  constexpr double kSmallest = 0x1p-20;
  constexpr double kLargest = 0x1p20;
  const double divisor = double{params.b.scale} * params.output.scale;
  const double scale = divisor == 0 ? kLargest : params.a.scale / divisor;
  return static_cast<float>(std::clamp(scale, kSmallest, kLargest));
}

Status SetScales(BinaryOp op, const BinaryParams& params, Requantization mode,
                 BinaryKernelParams& out) {
  switch (op) {
    case BinaryOp::kAdd:
    case BinaryOp::kSubtract:
      SetSum(params, op == BinaryOp::kAdd ? 1 : -1, mode, out);
      break;
    case BinaryOp::kMultiply:
      return SetProduct(params, ProductScale(params, mode), mode, out);
    case BinaryOp::kDivide:
      out.real_scale = QuotientScale(params);
      break;
    case BinaryOp::kSquaredDifference:
      SetSquaredDifference(params, mode, out);
      break;
    case BinaryOp::kPrelu:
      out.a_scale = PackForTflite(double{params.a.scale} / params.output.scale);
      return SetProduct(params, ProductScale(params, mode), Requantization::kTflite, out);
    case BinaryOp::kMinimum:
    case BinaryOp::kMaximum:
      // TensorFlow Lite compares the codes, whatever they stand for.
      out.needs_real_arithmetic = mode != Requantization::kTflite &&
                                  (params.a != params.output || params.b != params.output);
      break;
    case BinaryOp::kCopySign:
      break;
  }
  return {};
}

}  // namespace

const char* BinaryOpName(BinaryOp op) {
  constexpr const char* kNames[] = {"add",     "subtract", "multiply",           "divide",
                                    "minimum", "maximum",  "squared difference", "copy sign",
                                    "PReLU"};
  const auto index = static_cast<size_t>(op);
  return index < std::size(kNames) ? kNames[index] : "unknown operation";
}

BinaryOp KernelOp(BinaryOp op, DataType type) {
  return op == BinaryOp::kSubtract && IsQuantized(type) ? BinaryOp::kAdd : op;
}

BinaryKernelParams RealArithmeticParams(BinaryOp op, const BinaryParams& params) {
  return {.min = NearestCode(params.min, params.output),
          .max = NearestCode(params.max, params.output),
          .a_zero_point = params.a.zero_point,
          .b_zero_point = params.b.zero_point,
          .output_zero_point = params.output.zero_point,
          .op = op,
          .a_unit = params.a.scale,
          .b_unit = params.b.scale,
          .output_unit = params.output.scale};
}

Result<BinaryKernelParams> MakeBinaryKernelParams(BinaryOp op, const BinaryParams& params,
                                                  Requantization mode) {
  KERNSMITH_RETURN_IF_ERROR(CheckParams(params));
  if (!IsQuantized(params.output.type)) {
    return BinaryKernelParams{params.min, params.max, NearestInteger(params.min),
                              NearestInteger(params.max)};
  }
  BinaryKernelParams out = RealArithmeticParams(op, params);
  KERNSMITH_RETURN_IF_ERROR(SetScales(op, params, mode, out));
  return out;
}

}  // namespace kernsmith
