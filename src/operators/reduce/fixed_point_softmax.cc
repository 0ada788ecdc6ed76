#include "src/operators/reduce/fixed_point_softmax.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "src/operators/unary/portable_exp.h"

namespace kernsmith {
namespace {

// Qi.f below is a signed fixed-point number with i integer bits and f = 31 - i fractional ones.

// e^x in Q0.31, for x <= 0 in Q5.26.
int32_t FixedExp(int32_t x) {
  constexpr int32_t kQuarter = 1 << 24;
  constexpr int32_t kOneThird = 715827883;
  constexpr int32_t kExpOfMinusEighth = 1895147668;
  // e^(-1/4), e^(-1/2), ... e^-16.
  constexpr int32_t kFactors[] = {1672461947, 1302514674, 790015084, 290630308,
                                  39332535,   720401,     242};
  if (x == 0) return INT32_MAX;

  // A Taylor series about -1/8 covers [-1/4, 0), and each bit of the rest is one factor.
  const int32_t remainder = (x & (kQuarter - 1)) - kQuarter;
  const int32_t t = 32 * remainder + (1 << 28);
  const int32_t t2 = RoundedHighProduct(t, t);
  const int32_t t3 = RoundedHighProduct(t2, t);
  const int32_t t4 = RoundedHighProduct(t2, t2);
  const int32_t higher_terms =
      RoundedShiftRight(RoundedHighProduct(RoundedShiftRight(t4, 2) + t3, kOneThird) + t2, 1);
  int32_t result = kExpOfMinusEighth + RoundedHighProduct(kExpOfMinusEighth, t + higher_terms);
  int32_t quarters = (remainder - x) / kQuarter;
  for (const int32_t factor : kFactors) {
    if ((quarters & 1) != 0) result = RoundedHighProduct(result, factor);
    quarters >>= 1;
  }
  return result;
}

// 1 / (2 * half) in Q0.31, for `half` in [1/2, 1) in Q0.31: Newton's method from 48/17 - 32/17 x.
int32_t FixedReciprocal(int32_t half) {
  int32_t estimate = 1515870810 + RoundedHighProduct(half, -1010580540);  // Q2.29
  for (int step = 0; step < 3; ++step) {
    estimate += 4 * RoundedHighProduct(estimate, (1 << 29) - RoundedHighProduct(half, estimate));
  }
  return SaturatingShiftLeft(estimate, 1);
}

// Samples a function from `first` to `last`. Each sample moves by half the error that interpolation
// would make in the middle of its interval.
template <class Function>
Int16Softmax::Table Tabulate(Function function, double first, double last) {
  const double step = (last - first) / 512;
  const auto at = [&](int i, double extra = 0) {
    return function(first + i * step + extra) * 32768;
  };
  Int16Softmax::Table table;
  for (int i = 0; i <= 512; ++i) {
    double sample = std::round(at(i));
    if (i < 512) {
      const double error = std::round((at(i + 1) + sample) / 2) - std::round(at(i, step / 2));
      sample -= std::round(error / 2);
    }
    table[i] = static_cast<int16_t>(std::min(sample, 32767.0));
  }
  return table;
}

int32_t Interpolate(const Int16Softmax::Table& table, int64_t argument) {
  const auto place = static_cast<int32_t>(std::clamp<int64_t>(argument + 32768, 0, UINT16_MAX));
  const int32_t below = table[place / 128];
  return below + (((table[place / 128 + 1] - below) * (place % 128) + 64) >> 7);
}

}  // namespace

ByteExponentials FixedPointExponentials(double beta_times_scale) {
  const FixedPoint step = ToFixedPoint(std::min(beta_times_scale * 0x1p26, double{INT32_MAX}));
  // Beyond this, the argument could leave Q5.26; its exponential counts as 0.
  const int32_t reach = (31 << 26) >> std::max(step.exponent, 0);
  ByteExponentials exponentials = {};
  for (int32_t below = 0; below <= std::min<int32_t>(reach, UINT8_MAX); ++below) {
    exponentials[below] = FixedExp(ApplyFixedPoint(-below, step));
  }
  return exponentials;
}

FixedPointNormalizer::FixedPointNormalizer(uint64_t sum, int output_bits) {
  const int bits = static_cast<int>(std::bit_width(sum));
  reciprocal_ = FixedReciprocal(static_cast<int32_t>(sum << (64 - bits) >> 33));
  shift_ = bits + 11 - output_bits;
}

Int16Softmax::Int16Softmax(double beta_times_scale)
    : step_(ToFixedPoint(beta_times_scale / (10.0 / 65535))),
      exponentials_(Tabulate([](double x) { return PortableExp(std::min(x, 0.0)); }, -10, 0)),
      reciprocals_(Tabulate([](double x) { return 1 / (1 + x); }, 0, 1)) {}

void Int16Softmax::RunRow(const int16_t* input, int16_t* output, size_t size) const {
  const int32_t largest = *std::max_element(input, input + size);
  uint64_t sum = 0;
  for (size_t i = 0; i < size; ++i) {
    const int64_t exponent = ApplyFixedPoint(input[i] - largest, step_);
    output[i] = static_cast<int16_t>(Interpolate(exponentials_, exponent + INT16_MAX));
    sum += static_cast<uint64_t>(output[i]);
  }
  // The sum is 2^(bits - 1) times a number from 1 to 2, which `mantissa` has with 16 fractional
  // bits.
  const int bits = static_cast<int>(std::bit_width(sum));
  const auto mantissa = static_cast<int64_t>(((sum << (64 - bits) >> 46) + 1) >> 1);
  const int32_t reciprocal = Interpolate(reciprocals_, mantissa - 3 * int64_t{32768});
  for (size_t i = 0; i < size; ++i) {
    output[i] = static_cast<int16_t>(
        std::min<int32_t>(RoundedShiftRight(output[i] * reciprocal, bits - 1), INT16_MAX));
  }
}

}  // namespace kernsmith
