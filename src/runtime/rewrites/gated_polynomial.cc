#include "src/runtime/rewrites/gated_polynomial.h"

#include <algorithm>
#include <cmath>
#include <cstddef>

namespace kernsmith {
namespace {

using Gate = GatedPolynomial::Gate;
using Cubic = GatedPolynomial::Cubic;

// A file holds 1/6 as a float, or to six decimals.
constexpr double kTolerance = 3e-6;

Cubic Combination(double s, const Cubic& a, double t = 0, const Cubic& b = {}) {
  Cubic sum;
  for (size_t i = 0; i < sum.size(); ++i) sum[i] = s * a[i] + t * b[i];
  return sum;
}

std::optional<Cubic> Times(const Cubic& a, const Cubic& b) {
  Cubic product = {};
  for (size_t i = 0; i < a.size(); ++i) {
    for (size_t j = 0; j < b.size(); ++j) {
      if (a[i] == 0 || b[j] == 0) continue;
      if (i + j >= product.size()) return std::nullopt;
      product[i + j] += a[i] * b[j];
    }
  }
  return product;
}

bool IsConstant(const Cubic& p) { return p == Cubic{p[0]}; }
bool IsNear(double value, double wanted) { return std::fabs(value / wanted - 1) <= kTolerance; }
bool IsVariable(const Cubic& p) { return p == Cubic{0, p[1]} && IsNear(p[1], 1); }

MaybeGated Gated(Gate gate, const GatedPolynomial& x) {
  if (x.gate != Gate::kNone) return std::nullopt;
  return GatedPolynomial{.factor = {1}, .gate = gate, .argument = x.base};
}

}  // namespace

bool GatedPolynomial::IsHardSwish() const {
  if (gate != Gate::kClamp || argument != Cubic{argument[0], argument[1]}) return false;
  // It is 0 up to -3, x from 3, and between them what the line of the clamp makes it.
  return IsNear((min - argument[0]) / argument[1], -3) &&
         IsNear((max - argument[0]) / argument[1], 3) &&
         Combination(1, base, min, factor) == Cubic{} &&
         IsVariable(Combination(1, base, max, factor));
}

bool GatedPolynomial::IsCubicSwish() const {
  // The kernel is exact only while the two terms of the argument cannot cancel.
  const auto is_moderate = [](double coefficient) { return coefficient >= 0 && coefficient < 1e3; };
  return gate == Gate::kLogistic && base == Cubic{} && IsVariable(factor) && argument[0] == 0 &&
         argument[2] == 0 && is_moderate(argument[1]) && is_moderate(argument[3]);
}

std::optional<double> ConstantValue(const GatedPolynomial& x) {
  return x.gate == Gate::kNone && IsConstant(x.base) ? std::optional(x.base[0]) : std::nullopt;
}

MaybeGated Sum(const GatedPolynomial& a, const GatedPolynomial& b) {
  if (b.gate != Gate::kNone) return a.gate == Gate::kNone ? Sum(b, a) : std::nullopt;
  GatedPolynomial sum = a;
  sum.base = Combination(1, a.base, 1, b.base);
  return sum;
}

MaybeGated Product(const GatedPolynomial& a, const GatedPolynomial& b) {
  if (b.gate != Gate::kNone) return a.gate == Gate::kNone ? Product(b, a) : std::nullopt;
  const auto base = Times(a.base, b.base), factor = Times(a.factor, b.base);
  if (!base || !factor) return std::nullopt;
  GatedPolynomial product = a;
  product.base = *base;
  product.factor = *factor;
  return product;
}

MaybeGated Quotient(const GatedPolynomial& a, const GatedPolynomial& b) {
  if (!IsConstant(b.base) || b.base[0] == 0) return std::nullopt;
  const double inverse = 1 / b.base[0];
  if (b.gate == Gate::kNone) return Product(a, GatedPolynomial::Constant(inverse));
  // 1 / (c + c e^t) is logistic(-t) / c.
  if (b.gate != Gate::kExp || b.factor != b.base) return std::nullopt;
  return Product(
      a, {.factor = {inverse}, .gate = Gate::kLogistic, .argument = Combination(-1, b.argument)});
}

MaybeGated Clamped(const GatedPolynomial& x, double min, double max) {
  if (x.gate == Gate::kNone) {
    return GatedPolynomial{{}, {1}, Gate::kClamp, x.base, min, max};
  }
  if (x.gate != Gate::kClamp || !IsConstant(x.base) || !IsConstant(x.factor) ||
      !(x.factor[0] > 0)) {
    return std::nullopt;
  }
  GatedPolynomial both = x;
  both.min = std::max(x.min, (min - x.base[0]) / x.factor[0]);
  both.max = std::min(x.max, (max - x.base[0]) / x.factor[0]);
  return both.min < both.max ? MaybeGated(both) : std::nullopt;
}

MaybeGated LogisticOf(const GatedPolynomial& x) { return Gated(Gate::kLogistic, x); }
MaybeGated ExpOf(const GatedPolynomial& x) { return Gated(Gate::kExp, x); }

// tanh t = 2 logistic(2 t) - 1.
MaybeGated TanhOf(const GatedPolynomial& x) {
  if (x.gate != Gate::kNone) return std::nullopt;
  return GatedPolynomial{{-1}, {2}, Gate::kLogistic, Combination(2, x.base)};
}

}  // namespace kernsmith
