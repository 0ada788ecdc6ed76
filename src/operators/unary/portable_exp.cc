#include "src/operators/unary/portable_exp.h"

#include <bit>
#include <cstdint>
#include <numbers>

namespace kernsmith {

double PortableExp(double x) {
  if (x < -700) return 0;
  // e^x = 2^n * e^t, with t small enough for a short Taylor series.
  const auto n = static_cast<int>(x * std::numbers::log2e - 0.5);
  const double t = x - n * std::numbers::ln2;
  double series = 1;
  for (int term = 12; term > 0; --term) series = 1 + series * (t * (1.0 / term));
  return series * std::bit_cast<double>(static_cast<uint64_t>(1023 + n) << 52);
}

}  // namespace kernsmith
