#include "src/operators/recurrent/fixed_point_curves.h"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cstdlib>

namespace kernsmith {
namespace {

constexpr int32_t kOneQ0 = INT16_MAX;
constexpr int32_t kOneQ2 = 1 << 13;

// Qa times Qb is Q(a + b).
int32_t Times(int32_t a, int32_t b) { return (a * b + (1 << 14)) >> 15; }

int32_t SaturateToInt16(int32_t x) { return std::clamp<int32_t>(x, INT16_MIN, INT16_MAX); }

// e^x in Q0 for x <= 0: a series about -1/8 for the last quarter, and a factor for each other bit.
int32_t ExpOfNegative(int32_t x, int integer_bits) {
  constexpr int32_t kExpOfEighth = 28918, kThird = 10923;
  constexpr int32_t kExpOfPowers[] = {25520, 19875, 12055, 4435, 600, 11, 0};  // Of -1/4 to -16.
  if (x == 0) return kOneQ0;
  const int32_t quarter = 1 << (13 - integer_bits);
  const int32_t last_quarter = (x & (quarter - 1)) - quarter;
  const int32_t t = last_quarter * (1 << integer_bits) + (1 << 12);
  const int32_t square = Times(t, t);
  const int32_t higher = RoundedShiftRight(Times(square, square), 2) + Times(square, t);
  const int32_t series = t + RoundedShiftRight(Times(higher, kThird) + square, 1);
  int32_t result = SaturateToInt16(kExpOfEighth + Times(kExpOfEighth, series));

  const int32_t quarters = (last_quarter - x) >> (13 - integer_bits);
  for (int bit = 0; bit < 7; ++bit) {
    result = Times(result, (quarters >> bit & 1) != 0 ? kExpOfPowers[bit] : 1 << 15);
  }
  return quarters >= 128 ? 0 : result;
}

// 2 / (1 + x) from Q0 to Q2, by three of Newton's steps from 48/17 - 32/17 * (1 + x) / 2.
int32_t TwoOverOnePlus(int32_t x) {
  const int32_t half_sum = (x + kOneQ0 + 1) >> 1;
  int32_t estimate = 23130 + Times(half_sum, -15420);
  for (int i = 0; i < 3; ++i) estimate += 4 * Times(estimate, kOneQ2 - Times(half_sum, estimate));
  return estimate;
}

}  // namespace

FixedPoint FactorOf(double value) { return ToFixedPoint(value < FLT_MAX ? value : FLT_MAX); }

int32_t FixedPointLogistic(int32_t x) {
  if (x == 0) return 1 << 14;
  const int32_t of_magnitude = SaturateToInt16(2 * TwoOverOnePlus(ExpOfNegative(-std::abs(x), 3)));
  return x > 0 ? of_magnitude : kOneQ0 - of_magnitude;
}

int32_t FixedPointTanh(int32_t x, int integer_bits) {
  if (x == 0) return 0;
  const int32_t exp_of_twice = ExpOfNegative(-std::abs(x), integer_bits + 1);
  const int32_t of_magnitude = SaturateToInt16(4 * (TwoOverOnePlus(exp_of_twice) - kOneQ2));
  return x > 0 ? of_magnitude : -of_magnitude;
}

FixedPoint FixedPointInverseRoot(int32_t x) {
  if (x <= 1) return {INT32_MAX, 0};
  // Brings x to [2^27, 2^29) by powers of 4, and takes five of Newton's steps with 3 integer bits.
  const int doublings = (29 - static_cast<int>(std::bit_width(static_cast<uint32_t>(x)))) >> 1;
  x = doublings >= 0 ? x << 2 * doublings : x >> -2 * doublings;
  const int32_t half = RoundedShiftRight(x >> 1, 1);
  int32_t root = 1 << 28;
  for (int i = 0; i < 5; ++i) {
    const int32_t cube =
        SaturatingShiftLeft(RoundedHighProduct(RoundedHighProduct(root, root), root), 6);
    root =
        SaturatingShiftLeft(RoundedHighProduct(3 << 27, root) - RoundedHighProduct(half, cube), 3);
  }
  constexpr int32_t kRootOfHalf = 1518500250;
  const int exponent = doublings - 11;
  return {SaturatingShiftLeft(RoundedHighProduct(root, kRootOfHalf), std::max(exponent, 0)),
          std::min(exponent, 0)};
}

}  // namespace kernsmith
