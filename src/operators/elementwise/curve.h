// Functions of one real number, on every format.
#pragma once

#include <functional>
#include <optional>

#include "kernsmith/types.h"
#include "src/kernels/unary/unary.h"
#include "src/operators/elementwise/formula.h"

namespace kernsmith {

struct Curve {
  // The definition. It fills the tables for codes, which must be the same on every platform: so it
  // uses only arithmetic, square roots and portable_math.h.
  std::function<double(double)> real;
  // The kernel for floats. Without one they go through `real`, one at a time.
  std::optional<UnaryOperation> operation;
  UnaryParams params = {};
  // Whether TensorFlow Lite computes int16 codes from a coarse table, which tflite mode then
  // copies.
  bool tflite_interpolates = false;
};

// From a float type to the same, or from codes to codes, where NaN counts as 0.
Term Apply(const Curve& curve, Term x, const TensorFormat& output);

}  // namespace kernsmith
