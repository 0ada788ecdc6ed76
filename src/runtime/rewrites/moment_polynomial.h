// The algebra in which FuseNorms follows what a graph computes from a tensor x and its moments.
#pragma once

#include <compare>
#include <map>
#include <optional>
#include <vector>

#include "kernsmith/graph.h"

namespace kernsmith {

// A product of powers.
struct Monomial {
  int x = 0;
  int mean = 0;
  int mean_square = 0;
  int inverse_deviation = 0;
  std::vector<TensorId> constants;  // Sorted.

  auto operator<=>(const Monomial&) const = default;
};

// Each monomial's coefficient, which is not 0.
using Polynomial = std::map<Monomial, double>;

Polynomial Number(double value);
Polynomial Sum(Polynomial a, const Polynomial& b, double b_factor = 1);
Polynomial Product(const Polynomial& a, const Polynomial& b);

// These fail where the result is no polynomial.
std::optional<Polynomial> Mean(const Polynomial& polynomial);
std::optional<Polynomial> Reciprocal(const Polynomial& polynomial);

double Coefficient(const Polynomial& polynomial, const Monomial& monomial);

// Whether the coefficients differ by no more than the rounding of float constants.
bool AreClose(const Polynomial& a, const Polynomial& b);

}  // namespace kernsmith
