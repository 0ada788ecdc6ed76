#include "src/operators/elementwise/portable_math.h"

#include <cmath>
#include <numbers>

#include "src/operators/unary/portable_exp.h"

namespace kernsmith::portable {

using std::numbers::pi;

double Exp(double x) {
  if (std::isnan(x)) return x;
  return x <= 0 ? PortableExp(x) : 1 / PortableExp(-x);
}

double ExpMinusOne(double x) {
  return std::fabs(x) < 1e-3 ? x * (1 + x / 2 * (1 + x / 3 * (1 + x / 4))) : Exp(x) - 1;
}

double Log(double x) {
  if (x <= 0) return -HUGE_VAL;
  if (!std::isfinite(x)) return x;
  int exponent = 0;
  std::frexp(x * std::numbers::sqrt2, &exponent);
  const double mantissa = std::ldexp(x, 1 - exponent);
  const double s = (mantissa - 1) / (mantissa + 1);
  double series = 0;
  for (int odd = 19; odd > 0; odd -= 2) series = series * (s * s) + 1.0 / odd;
  return (exponent - 1) * std::numbers::ln2 + 2 * s * series;
}

double Logistic(double x) {
  const double decay = Exp(-std::fabs(x));
  return (x < 0 ? decay : 1) / (1 + decay);
}

double Tanh(double x) {
  const double minus_one = ExpMinusOne(-2 * std::fabs(x));
  return std::copysign(minus_one / (minus_one + 2), x);
}

double Sin(double x) {
  const double angle = std::remainder(x, 2 * pi);
  double series = 1;
  for (int n = 28; n > 0; n -= 2) series = 1 - series * (angle * angle) * (1.0 / (n * (n + 1)));
  return angle * series;
}

double Cos(double x) { return Sin(std::remainder(x, 2 * pi) + pi / 2); }

double NormalDistribution(double x) {
  const double density = Exp(-x * x / 2) * (std::numbers::inv_sqrtpi / std::numbers::sqrt2);
  const double magnitude = std::fabs(x);
  if (magnitude < 4) {
    // 1/2 + density * (x + x^3 / 3 + x^5 / (3 * 5) + ...).
    double series = 1;
    for (int odd = 91; odd > 1; odd -= 2) series = 1 + series * (x * x * (1.0 / odd));
    return 0.5 + density * x * series;
  }
  // Laplace's continued fraction for the tail over the density.
  double denominator = magnitude;
  for (int n = 20; n > 0; --n) denominator = magnitude + n / denominator;
  return x < 0 ? density / denominator : 1 - density / denominator;
}

}  // namespace kernsmith::portable
