#include "test/reference/unary/unary.h"

#include <algorithm>
#include <cmath>

namespace kernsmith::reference {

double HardSwish(double x) { return x <= -3 ? 0 : x * std::fmin(x + 3, 6) / 6; }
double Logistic(double x) { return 1 / (1 + std::exp(-x)); }
double Tanh(double x) { return std::tanh(x); }
double Gelu(double x) { return x < -40 ? 0 : x * std::erfc(-x / std::sqrt(2.0)) / 2; }
double Sin(double x) { return std::sin(x); }
double Cos(double x) { return std::cos(x); }

double FromBfloat(uint16_t bits) {
  const int exponent = (bits >> 7) & 255, mantissa = bits & 127;
  double magnitude = std::ldexp(mantissa + (exponent == 0 ? 0 : 128), std::max(exponent, 1) - 134);
  if (exponent == 255) magnitude = mantissa == 0 ? INFINITY : NAN;
  return bits >= 0x8000 ? -magnitude : magnitude;
}

uint16_t ToBfloat(double value) {
  if (std::isnan(value)) return 0x7FC0;
  const int sign = std::signbit(value) ? 0x8000 : 0;
  if (std::isinf(value)) return sign | 0x7F80;
  const int exponent = std::abs(value) < 0x1p-126 ? -126 : std::ilogb(value);
  const auto steps = static_cast<int>(std::nearbyint(std::ldexp(std::abs(value), 7 - exponent)));
  return sign | ((exponent + 126) * 128 + steps);
}

}  // namespace kernsmith::reference
