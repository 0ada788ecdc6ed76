// The algebra that tells what a few elementwise operators on one tensor compute, however they are
// spelt. SiLU, GELU's form with tanh, and hard swish all have the form
//
//   base(x) + factor(x) * gate(argument(x))
//
// with polynomials of degree 3 or less. Each function gives nothing if its result has no such form.
#pragma once

#include <array>
#include <optional>

namespace kernsmith {

struct GatedPolynomial {
  using Cubic = std::array<double, 4>;  // From the constant term up.
  enum class Gate { kNone, kLogistic, kExp, kClamp };

  Cubic base = {};
  Cubic factor = {};
  Gate gate = Gate::kNone;
  Cubic argument = {};
  double min = 0;  // Of a clamp.
  double max = 0;

  static GatedPolynomial Variable() { return {{0, 1}}; }
  static GatedPolynomial Constant(double value) { return {{value}}; }

  bool IsHardSwish() const;
  // Whether it is x * logistic(argument[1] * x + argument[3] * x^3).
  bool IsCubicSwish() const;
};

using MaybeGated = std::optional<GatedPolynomial>;

MaybeGated Sum(const GatedPolynomial& a, const GatedPolynomial& b);
MaybeGated Product(const GatedPolynomial& a, const GatedPolynomial& b);
MaybeGated Quotient(const GatedPolynomial& a, const GatedPolynomial& b);
MaybeGated Clamped(const GatedPolynomial& x, double min, double max);
MaybeGated LogisticOf(const GatedPolynomial& x);
MaybeGated TanhOf(const GatedPolynomial& x);
MaybeGated ExpOf(const GatedPolynomial& x);

// The number that it is, if it does not depend on x.
std::optional<double> ConstantValue(const GatedPolynomial& x);

}  // namespace kernsmith
