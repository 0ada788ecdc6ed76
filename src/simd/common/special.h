// The functions that only the elementwise kernels need, written once over the wrappers of
// whichever base includes this from its own special.h. As in math.h, a result depends only on the
// arguments and on FMA. docs/families/elementwise.md states the errors. Polynomials are minimax.
#pragma once

#include <cstddef>
#include <cstdint>

#include "src/simd/inline.h"

namespace kernsmith::simd {

constexpr float kInfinity = __builtin_inff();
constexpr float kNan = __builtin_nanf("");

// Negates the lanes where `sign` has its top bit set.
KERNSMITH_INLINE VecF32 FlipSign(VecF32 v, VecI32 sign) {
  return FloatFromBits(Xor(BitsOf(v), And(sign, Splat(INT32_MIN))));
}

KERNSMITH_INLINE VecF32 Elu(VecF32 x) {
  const auto [field, t] = SplitExpArgument(Clamp(x, Splat(-20.0f), Splat(0.0f)));
  const VecF32 power = PowerOfTwo(field);
  const VecF32 minus_one = MulAdd(power, ExpMinusOneNearZero(t), Sub(power, Splat(1.0f)));
  return Select(Less(x, Splat(0.0f)), minus_one, x);
}

// x P(X < x) for a standard normal X, which is max(x, 0) - |x| P(X < -|x|). The logarithm of that
// tail is close to a polynomial, so nothing is divided.
KERNSMITH_INLINE VecF32 Gelu(VecF32 x) {
  const VecF32 magnitude = AtMost(Abs(x), Splat(9.955f));  // Here the polynomial reaches -127.
  const VecF32 log2_tail =
      Polynomial(magnitude, -1.0f, -1.15110517f, -0.459208518f, -0.0524952412f, 0.00706209894f,
                 -0.000135940209f, -0.000186588863f, 3.94632189e-05f, -2.84203043e-06f);
  const VecF32 biased = Add(log2_tail, Splat(kExpMagic));
  const VecF32 t = Sub(log2_tail, Sub(biased, Splat(kExpMagic)));
  const VecF32 minus_two_to_t = Polynomial(t, -1.0f, -0.693147004f, -0.240222469f, -0.0555071123f,
                                           -0.00967129413f, -0.0013269406f);
  return MulAdd(Mul(magnitude, PowerOfTwo(BitsOf(biased))), minus_two_to_t, Max(x, Splat(0.0f)));
}

// x = 2^exponent * mantissa, with the mantissa between the square roots of 1/2 and 2.
struct LogArgument {
  VecF32 exponent, mantissa;
};

// For a magnitude. The exponent is infinite for 0 and for infinity, and NaN for NaN.
KERNSMITH_INLINE LogArgument SplitLogArgument(VecF32 x) {
  const MaskF32 subnormal = Less(x, Splat(0x1p-126f));
  const VecI32 bits = BitsOf(Select(subnormal, Mul(x, Splat(0x1p23f)), x));
  const VecI32 shift = ShiftRight(Sub(bits, BitsOf(Splat(0.707106781f))), 23);
  VecF32 exponent = Sub(ToFloat(shift), Select(subnormal, Splat(23.0f), Splat(0.0f)));
  exponent = Select(Equal(x, Splat(0.0f)), Splat(-kInfinity), exponent);
  return {Select(Less(x, Splat(kInfinity)), exponent, x),
          FloatFromBits(Sub(bits, ShiftLeft(shift, 23)))};
}

KERNSMITH_INLINE VecF32 Log(VecF32 x) {
  const auto [exponent, mantissa] = SplitLogArgument(Abs(x));
  const VecF32 f = Sub(mantissa, Splat(1.0f));
  const VecF32 series = Polynomial(f, -0.499999911f, 0.333339483f, -0.250017852f, 0.199621558f,
                                   -0.165700272f, 0.149167836f, -0.143099159f, 0.0874053612f);
  const VecF32 log = MulAdd(exponent, Splat(0.693147181f), MulAdd(Mul(f, f), series, f));
  return Select(Less(x, Splat(0.0f)), Splat(kNan), log);
}

constexpr double kPi = 3.14159265358979323846;
constexpr float kLargeAngle = 0x1p24f;

// The same angle between -pi and pi, for a finite x of at least kLargeAngle. It is m * 2^e with m
// whole, so of the digits of 1 / (2 pi) only those after the e-th give part of a turn.
[[gnu::cold, maybe_unused]] static double ReduceLargeAngle(float x) {
  static constexpr uint32_t kTurnsPerRadian[] = {0x28BE60DB, 0x9391054A, 0x7F09D5F4, 0x7D4D3770,
                                                 0x36D8A566, 0x4F10E410, 0x7F9458EA};
  const auto bits = BitCast<uint32_t>(x);
  const uint64_t m = (bits & 0x7FFFFF) | 0x800000;
  const uint32_t e = (bits >> 23 & 0xFF) - 150;
  const auto digits = [e](size_t word) {
    const uint32_t* pair = kTurnsPerRadian + e / 32 + word;
    return (uint64_t{pair[0]} << 32 | pair[1]) << (e % 32) >> 32;
  };
  const uint64_t turn = (m * digits(0) << 32) + m * digits(1) + (m * digits(2) >> 32);
  return static_cast<double>(static_cast<int64_t>(turn)) * (x < 0 ? -0x1p-63 : 0x1p-63) * kPi;
}

// sin(x + phase * pi), where `phase` is 0 or 1/2. Multiples of pi come off in double precision.
KERNSMITH_INLINE VecF32 ShiftedSine(VecF32 x, double phase) {
  Doubles angle = ToDoubles(x);
  if (ReduceMax(Select(Less(Abs(x), Splat(kLargeAngle)), Splat(0.0f), Splat(1.0f))) != 0) {
    for (size_t lane = 0; lane < kLanes; ++lane) {
      const float value = BitCast<Floats>(x)[lane], magnitude = __builtin_fabsf(value);
      if (magnitude >= kLargeAngle && magnitude < kInfinity) angle[lane] = ReduceLargeAngle(value);
    }
  }
  constexpr double kMagic = 0x1.8p52;  // Adding it leaves the nearest integer in the low bits.
  const Doubles biased = (angle * (1 / kPi) + phase) + kMagic;
  const Doubles half_turns = (biased - kMagic) - phase;
  // The first part of pi is short, so that its product is exact.
  const VecF32 r =
      FromDoubles(angle - half_turns * 0x1.921fb54p1 - half_turns * 0x1.10b4611a62633p-29);
  const VecF32 square = Mul(r, r);
  const VecF32 series =
      Polynomial(square, -0.166666597f, 0.00833306927f, -0.000198097783f, 2.60610273e-06f);
  const VecF32 sine = CopySign(AtMost(Abs(MulAdd(Mul(r, square), series, r)), Splat(1.0f)), r);
  const auto parity = BitCast<VecI32>(__builtin_convertvector(BitCast<Ulongs>(biased), Uints));
  return FlipSign(sine, ShiftLeft(parity, 31));
}

KERNSMITH_INLINE VecF32 Sin(VecF32 x) { return ShiftedSine(x, 0); }
KERNSMITH_INLINE VecF32 Cos(VecF32 x) { return ShiftedSine(x, 0.5); }

// The angle of the point (x, y), with the special cases of the C library.
KERNSMITH_INLINE VecF32 Atan2(VecF32 y, VecF32 x) {
  const MaskF32 steep = Less(Abs(x), Abs(y));
  const VecF32 smaller = Abs(Select(steep, x, y)), larger = Abs(Select(steep, y, x));
  // Two zeros, and two infinities, have no quotient.
  const VecF32 of_equals = Select(Equal(larger, Splat(0.0f)), larger, Splat(1.0f));
  const VecF32 t = Select(Equal(smaller, larger), of_equals, Div(smaller, larger));
  const VecF32 square = Mul(t, t);
  const VecF32 series = Polynomial(square, -0.333331525f, 0.199937686f, -0.142110243f, 0.106658928f,
                                   -0.0755199343f, 0.0432094261f, -0.0163665209f, 0.00292035984f);
  VecF32 angle = MulAdd(Mul(t, square), series, t);
  angle = Select(steep, Sub(Splat(static_cast<float>(kPi / 2)), angle), angle);
  const MaskF32 leftward = Less(CopySign(Splat(1.0f), x), Splat(0.0f));
  return CopySign(Select(leftward, Sub(Splat(static_cast<float>(kPi)), angle), angle), y);
}

// a^b for a magnitude a. Double precision makes it exact wherever a float can be, as for 3^2.
KERNSMITH_INLINE VecF32 PowerOfMagnitude(VecF32 a, VecF32 b) {
  constexpr double kLn2 = 0.693147180559945309;
  const auto [exponent, mantissa] = SplitLogArgument(a);
  // ln m = 2 (s + s^3 / 3 + s^5 / 5 + ...).
  const Doubles s = (ToDoubles(mantissa) - 1.0) / (ToDoubles(mantissa) + 1.0), square = s * s;
  Doubles series = square * (1.0 / 13) + 1.0 / 11;
  KERNSMITH_UNROLL
  for (int odd = 9; odd > 0; odd -= 2) series = series * square + 1.0 / odd;
  const Doubles log2 = ToDoubles(b) * (ToDoubles(exponent) + s * series * (2 / kLn2));

  const VecF32 rough = FromDoubles(log2);
  const VecF32 biased = Add(rough, Splat(kExpMagic));
  const Doubles t = (log2 - ToDoubles(Sub(biased, Splat(kExpMagic)))) * kLn2;
  double coefficient = 1.0 / (2 * 3 * 4 * 5 * 6 * 7 * 8 * 9);
  series = Doubles{} + coefficient;
  KERNSMITH_UNROLL
  for (int term = 9; term > 0; --term) series = series * t + (coefficient *= term);

  // Two factors reach the subnormals and the top binade.
  const VecI32 both_fields = Sub(BitsOf(biased), Sub(BitsOf(Splat(kExpMagic)), Splat(2 * 127)));
  const VecI32 first_field = ShiftRight(both_fields, 1);
  const VecF32 power = Mul(Mul(FromDoubles(series), PowerOfTwo(first_field)),
                           PowerOfTwo(Sub(both_fields, first_field)));
  return Select(Less(Abs(rough), Splat(200.0f)), power,
                Mul(AtLeast(rough, Splat(0.0f)), Splat(0x1p127f)));
}

// a^b, with the special cases of the C library.
KERNSMITH_INLINE VecF32 Pow(VecF32 a, VecF32 b) {
  const VecF32 one = Splat(1.0f);
  const auto is_whole = [](VecF32 magnitude) {
    const VecF32 limit = Splat(0x1p23f), capped = AtMost(magnitude, limit);
    return Equal(Sub(Add(capped, limit), limit), capped);
  };
  const VecF32 power = Select(Equal(Abs(a), one), one, PowerOfMagnitude(Abs(a), b));
  const VecF32 of_whole = Select(is_whole(Mul(Abs(b), Splat(0.5f))), power, CopySign(power, a));
  // A negative number has no root, unless it is infinite.
  const VecF32 finite = Select(Equal(a, Splat(-kInfinity)), one, a);
  const VecF32 of_fraction = Select(Less(finite, Splat(0.0f)), Splat(kNan), power);
  return Select(Equal(b, Splat(0.0f)), one, Select(is_whole(Abs(b)), of_whole, of_fraction));
}

}  // namespace kernsmith::simd
