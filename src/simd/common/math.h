// The exponential and the curves made from it, written once over the wrappers of whichever base
// includes this from its own math.h. That file adds Sqrt(v), the IEEE square root.
//
// Every step is an IEEE operation on one lane, so a result depends only on the argument and on
// whether the ISA fuses MulAdd. NaN passes through. Errors are relative, in units of 2^-23.
//
//   Exp(x)              within 1, down to the subnormals; overflows to infinity
//   ExpNonPositive(x)   for x <= 0: within 2, and faster. Exactly 1 at 0, and 0 from -88 down
//   Logistic(x)         within 2. Exactly 0 from -89 down
//   Tanh(x)             within 3, and odd
#pragma once

#include "src/simd/inline.h"

namespace kernsmith::simd {

// One side of Clamp: a NaN in `v` passes through. Max and Min keep their second operand's NaN on
// x86 and in scalar code, their first's in WebAssembly SIMD, and either's on Arm.
#if defined(__wasm_simd128__)
KERNSMITH_INLINE VecF32 AtLeast(VecF32 v, VecF32 low) { return Select(Less(v, low), low, v); }
KERNSMITH_INLINE VecF32 AtMost(VecF32 v, VecF32 high) { return Select(Less(high, v), high, v); }
#else
KERNSMITH_INLINE VecF32 AtLeast(VecF32 v, VecF32 low) { return Max(low, v); }
KERNSMITH_INLINE VecF32 AtMost(VecF32 v, VecF32 high) { return Min(high, v); }
#endif

// c0 + x * (c1 + x * (c2 + ...)).
KERNSMITH_INLINE VecF32 Polynomial(VecF32 /*x*/, float c0) { return Splat(c0); }
template <typename... Floats>
KERNSMITH_INLINE VecF32 Polynomial(VecF32 x, float c0, float c1, Floats... higher) {
  return MulAdd(Polynomial(x, c1, higher...), x, Splat(c0));
}

// x = n ln 2 + t, with n whole and |t| <= ln 2 / 2.
struct ExpArgument {
  VecI32 field;  // Its low nine bits are n + 127, the exponent field of 2^n.
  VecF32 t;
};

// Adding this to a float rounds it to a whole number n, and leaves n + 127 in the low bits.
constexpr float kExpMagic = 0x1.8p23f + 127;

// Splits sign * x, where `sign` is 1 or -1 and |x| < 170, but gives t the sign of x.
KERNSMITH_INLINE ExpArgument SplitExpArgument(VecF32 x, float sign = 1) {
  const VecF32 biased = MulAdd(x, Splat(sign * 1.44269504f), Splat(kExpMagic));
  const VecF32 n = Sub(biased, Splat(kExpMagic));
  // The first part of ln 2 is short, so that its product is exact without FMA.
  const VecF32 rough = MulAdd(n, Splat(sign * -0.693145752f), x);
  return {BitsOf(biased), MulAdd(n, Splat(sign * -1.42860682e-6f), rough)};
}

// 2^n for n from -126 to 127. It is 0 for n = -127, and infinity for n = 128.
KERNSMITH_INLINE VecF32 PowerOfTwo(VecI32 field) { return FloatFromBits(ShiftLeft(field, 23)); }

// e^t - 1 for |t| <= ln 2 / 2, by a minimax polynomial.
KERNSMITH_INLINE VecF32 ExpMinusOneNearZero(VecF32 t) {
  const VecF32 series =
      Polynomial(t, 0.49999997f, 0.166665465f, 0.0416674353f, 0.00836625881f, 0.00138706458f);
  return MulAdd(Mul(t, t), series, t);
}

// 2^n * e^t for n from -250 to 250. Two factors reach the subnormals and the top binade.
KERNSMITH_INLINE VecF32 ExpOfParts(ExpArgument x) {
  const VecI32 both_fields = Sub(x.field, Sub(BitsOf(Splat(kExpMagic)), Splat(2 * 127)));
  const VecI32 first_field = ShiftRight(both_fields, 1);
  const VecF32 first = PowerOfTwo(first_field);
  return Mul(MulAdd(first, ExpMinusOneNearZero(x.t), first),
             PowerOfTwo(Sub(both_fields, first_field)));
}

KERNSMITH_INLINE VecF32 Exp(VecF32 x) {
  return ExpOfParts(SplitExpArgument(Clamp(x, Splat(-105.0f), Splat(89.0f))));
}

KERNSMITH_INLINE VecF32 ExpNonPositive(VecF32 x) {
  const auto [field, t] = SplitExpArgument(AtLeast(x, Splat(-88.0f)));
  const VecF32 power = PowerOfTwo(field);
  const VecF32 series =
      Polynomial(t, 0.999999702f, 0.499991477f, 0.166676491f, 0.0418981574f, 0.00828962028f);
  return MulAdd(Mul(t, power), series, power);
}

// e^t = (even + odd) / (even - odd) within 2^-27 for |t| <= ln 2 / 2: the [3/3] Pade approximant.
// A curve that divides anyway gets this division for nothing.
struct ExpRatio {
  VecF32 even, odd_over_t;
};

KERNSMITH_INLINE ExpRatio ExpAsRatio(VecF32 t) {
  const VecF32 square = Mul(t, t);
  return {Polynomial(square, 1.0f, 0.1f), Polynomial(square, 0.5f, 1.0f / 120)};
}

KERNSMITH_INLINE VecF32 Logistic(VecF32 x) {
  // e^-x = 2^n / e^t. At the two bounds 2^n is infinity and 0.
  const auto [field, t] = SplitExpArgument(Clamp(x, Splat(-89.0f), Splat(88.0f)), -1);
  const auto [even, odd_over_t] = ExpAsRatio(t);
  const VecF32 odd = Mul(t, odd_over_t);
  const VecF32 above = Add(even, odd);
  return Div(above, MulAdd(PowerOfTwo(field), Sub(even, odd), above));
}

KERNSMITH_INLINE VecF32 Tanh(VecF32 x) {
  const VecF32 magnitude = AtMost(Abs(x), Splat(10.0f));
  const auto [field, t] = SplitExpArgument(Add(magnitude, magnitude));
  const auto [even, odd_over_t] = ExpAsRatio(t);
  const VecF32 odd = Mul(t, odd_over_t);
  // (e^2x - 1) / (e^2x + 1), arranged so that nothing cancels near 0, where `less` is 0.
  const VecF32 less = Sub(PowerOfTwo(field), Splat(1.0f));
  const VecF32 more = Add(PowerOfTwo(field), Splat(1.0f));
  return CopySign(Div(MulAdd(less, even, Mul(more, odd)), MulAdd(more, even, Mul(less, odd))), x);
}

}  // namespace kernsmith::simd
