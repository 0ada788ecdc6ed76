#include "test/reference/elementwise/elementwise.h"

#include <algorithm>
#include <cmath>

#include "test/reference/requantize/requantize.h"

namespace kernsmith::reference {
namespace {

// `narrow` rounds to the element type. A double holds enough bits for that to round correctly.
double RealResult(BinaryOp op, double a, double b, const BinaryParams& params,
                  double (*narrow)(double)) {
  const bool a_is_lower = a < b || (a == b && std::signbit(a));
  const bool unordered = std::isnan(a) || std::isnan(b);
  double result = 0;
  switch (op) {
    case BinaryOp::kAdd:
      result = a + b;
      break;
    case BinaryOp::kSubtract:
      result = a - b;
      break;
    case BinaryOp::kMultiply:
      result = a * b;
      break;
    case BinaryOp::kDivide:
      result = a / b;
      break;
    case BinaryOp::kMinimum:
      result = unordered ? NAN : (a_is_lower ? a : b);
      break;
    case BinaryOp::kMaximum:
      result = unordered ? NAN : (a_is_lower ? b : a);
      break;
    case BinaryOp::kSquaredDifference:
      result = narrow(a - b) * narrow(a - b);
      break;
    case BinaryOp::kCopySign:
      result = std::copysign(a, b);
      break;
    case BinaryOp::kPrelu:
      result = a < 0 ? a * b : a;
      break;
  }
  return std::clamp(narrow(result), narrow(params.min), narrow(params.max));
}

int32_t Rescale(int32_t value, double scale) {
  return Requantize(value, {.single = 0, .precise = scale}, Requantization::kTflite);
}

// The result before the output's zero point and clamp, for operands without their zero points.
double CenteredResult(BinaryOp op, int32_t x, int32_t y, const BinaryParams& params,
                      Requantization mode) {
  const double a_scale = params.a.scale, b_scale = params.b.scale, scale = params.output.scale;
  const float product_scale = params.a.scale * params.b.scale / params.output.scale;
  const double common = 2 * std::max(a_scale, b_scale);
  const auto aligned = [common](int32_t value, double own_scale) {
    return common == 0 ? 0 : Rescale(value, own_scale / common);
  };
  const int32_t a_code = x + params.a.zero_point - params.output.zero_point;
  const int32_t b_code = y + params.b.zero_point - params.output.zero_point;
  const int32_t sign = op == BinaryOp::kSubtract ? -1 : 1;
  switch (op) {
    case BinaryOp::kAdd:
    case BinaryOp::kSubtract:
      if (mode != Requantization::kTflite) {
        return std::round((a_scale * x + sign * b_scale * y) / scale);
      }
      return Rescale(aligned(x * (1 << 20), a_scale) + sign * aligned(y * (1 << 20), b_scale),
                     common / (0x1p20 * scale));
    case BinaryOp::kMultiply:
      return Requantize(x * y, {product_scale, product_scale}, mode);
    case BinaryOp::kDivide:
      if (b_scale * y == 0) return x == 0 ? 0 : std::copysign(INFINITY, y < 0 ? -x : x);
      return std::round(a_scale * x / (b_scale * y) / scale);
    case BinaryOp::kMinimum:
      if (mode == Requantization::kTflite) return std::min(a_code, b_code);
      return std::round(std::min(a_scale * x, b_scale * y) / scale);
    case BinaryOp::kMaximum:
      if (mode == Requantization::kTflite) return std::max(a_code, b_code);
      return std::round(std::max(a_scale * x, b_scale * y) / scale);
    case BinaryOp::kSquaredDifference: {
      if (mode != Requantization::kTflite) {
        return std::round(std::pow(a_scale * x - b_scale * y, 2) / scale);
      }
      const int32_t difference = aligned(x * 128, a_scale) - aligned(y * 128, b_scale);
      return Rescale(difference * difference, common * common / (0x1p14 * scale));
    }
    case BinaryOp::kPrelu:
      return x < 0 ? Rescale(x * y, product_scale) : Rescale(x, a_scale / scale);
    case BinaryOp::kCopySign:
      break;
  }
  return NAN;
}

int64_t LogCorrection(int64_t segment) {
  const double fraction = static_cast<double>(segment) / 128;
  return std::llround(65536 * (std::log2(1 + fraction) - fraction));
}

}  // namespace

double FromHalf(uint16_t half) {
  const int exponent = (half >> 10) & 31, mantissa = half & 1023;
  double magnitude = (mantissa + (exponent == 0 ? 0 : 1024)) * 0x1p-24;
  if (exponent > 1) magnitude *= 1 << (exponent - 1);
  if (exponent == 31) magnitude = mantissa == 0 ? INFINITY : NAN;
  return half >= 0x8000 ? -magnitude : magnitude;
}

uint16_t ToHalf(double value) {
  if (std::isnan(value)) return 0x7E00;
  const int sign = std::signbit(value) ? 0x8000 : 0;
  if (std::abs(value) >= 65520) return sign | 0x7C00;
  const int exponent = std::abs(value) < 0x1p-14 ? -14 : std::ilogb(value);
  const auto steps = static_cast<int>(std::nearbyint(std::ldexp(std::abs(value), 10 - exponent)));
  return sign | ((exponent + 14) * 1024 + steps);
}

float BinaryFloat(BinaryOp op, float a, float b, const BinaryParams& params) {
  // RISC-V drops a NaN's sign when it widens one.
  if (op == BinaryOp::kCopySign) b = std::signbit(b) ? -1.0f : 1.0f;
  return static_cast<float>(
      RealResult(op, a, b, params, [](double v) -> double { return static_cast<float>(v); }));
}

uint16_t BinaryHalf(BinaryOp op, uint16_t a, uint16_t b, const BinaryParams& params) {
  return ToHalf(RealResult(op, FromHalf(a), FromHalf(b), params,
                           [](double v) { return FromHalf(ToHalf(v)); }));
}

int32_t MultiplyInt32(int32_t a, int32_t b, const BinaryParams& params) {
  const auto wrapped = static_cast<int32_t>(int64_t{a} * b);
  return static_cast<int32_t>(
      std::clamp<double>(wrapped, std::round(params.min), std::round(params.max)));
}

int32_t BinaryCode(BinaryOp op, int32_t a, int32_t b, const BinaryParams& params,
                   Requantization mode) {
  const double centered =
      CenteredResult(op, a - params.a.zero_point, b - params.b.zero_point, params, mode);
  const double clamped = std::clamp<double>(centered, std::round(params.min / params.output.scale),
                                            std::round(params.max / params.output.scale));
  const double lowest = params.output.type == DataType::kInt8 ? -128 : 0;
  return static_cast<int32_t>(std::clamp(clamped + params.output.zero_point, lowest, lowest + 255));
}

int32_t CodeTolerance(BinaryOp op, Requantization mode) {
  const bool has_one_formula = op == BinaryOp::kMultiply || op == BinaryOp::kPrelu;
  return op == BinaryOp::kDivide || (!has_one_formula && mode != Requantization::kTflite) ? 1 : 0;
}

float Round(Rounding rounding, float x) {
  switch (rounding) {
    case Rounding::kDown:
      return std::floor(x);
    case Rounding::kUp:
      return std::ceil(x);
    case Rounding::kTowardZero:
      return std::trunc(x);
    case Rounding::kNearestEven:
      break;
  }
  return std::nearbyint(x);
}

uint16_t FixedPointLog(uint32_t x, uint32_t input_shift, uint32_t output_scale) {
  const int64_t value = x << input_shift;
  if (value == 0) return 0;
  int exponent = 0;
  while (value >> (exponent + 1) != 0) ++exponent;
  const int64_t fraction = (value << 16 >> exponent) - 65536;
  const int64_t start = LogCorrection(fraction / 512), end = LogCorrection(fraction / 512 + 1);
  const int64_t log2 =
      65536 * exponent + fraction + start + ((end - start) * (fraction % 512) >> 16);
  const int64_t ln = (45426 * log2 + 32768) / 65536;
  return std::min<int64_t>(32767, (output_scale * ln + 32768) % (int64_t{1} << 32) / 65536);
}

}  // namespace kernsmith::reference
