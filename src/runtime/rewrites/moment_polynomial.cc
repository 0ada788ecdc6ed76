#include "src/runtime/rewrites/moment_polynomial.h"

#include <algorithm>
#include <cmath>

namespace kernsmith {
namespace {

void AddTerm(Polynomial& polynomial, const Monomial& monomial, double coefficient) {
  polynomial[monomial] += coefficient;
  if (polynomial[monomial] == 0) polynomial.erase(monomial);
}

}  // namespace

Polynomial Number(double value) { return value == 0 ? Polynomial{} : Polynomial{{{}, value}}; }

Polynomial Sum(Polynomial a, const Polynomial& b, double b_factor) {
  for (const auto& [monomial, coefficient] : b) AddTerm(a, monomial, coefficient * b_factor);
  return a;
}

Polynomial Product(const Polynomial& a, const Polynomial& b) {
  Polynomial product;
  for (const auto& [left, left_coefficient] : a) {
    for (const auto& [right, right_coefficient] : b) {
      Monomial both = {left.x + right.x, left.mean + right.mean,
                       left.mean_square + right.mean_square,
                       left.inverse_deviation + right.inverse_deviation, left.constants};
      for (const TensorId id : right.constants) {
        both.constants.insert(std::ranges::upper_bound(both.constants, id), id);
      }
      AddTerm(product, both, left_coefficient * right_coefficient);
    }
  }
  return product;
}

std::optional<Polynomial> Mean(const Polynomial& polynomial) {
  Polynomial mean;
  for (const auto& [monomial, coefficient] : polynomial) {
    if (monomial.x > 2 || !monomial.constants.empty()) return std::nullopt;
    AddTerm(mean,
            {0, monomial.mean + (monomial.x == 1 ? 1 : 0),
             monomial.mean_square + (monomial.x == 2 ? 1 : 0), monomial.inverse_deviation},
            coefficient);
  }
  return mean;
}

std::optional<Polynomial> Reciprocal(const Polynomial& polynomial) {
  if (polynomial.size() != 1) return std::nullopt;
  const auto& [monomial, coefficient] = *polynomial.begin();
  if (monomial != Monomial{.inverse_deviation = monomial.inverse_deviation}) return std::nullopt;
  return Polynomial{{{.inverse_deviation = -monomial.inverse_deviation}, 1 / coefficient}};
}

double Coefficient(const Polynomial& polynomial, const Monomial& monomial) {
  const auto found = polynomial.find(monomial);
  return found == polynomial.end() ? 0 : found->second;
}

bool AreClose(const Polynomial& a, const Polynomial& b) {
  return std::ranges::equal(a, b, [](const auto& left, const auto& right) {
    return left.first == right.first &&
           std::fabs(left.second - right.second) <= 2e-7 * std::fabs(left.second);
  });
}

}  // namespace kernsmith
