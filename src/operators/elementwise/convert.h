// Terms in other formats and types.
#pragma once

#include <cstdint>
#include <functional>

#include "kernsmith/types.h"
#include "src/base/quantization.h"
#include "src/operators/base/step.h"
#include "src/operators/elementwise/formula.h"
#include "src/operators/unary/pointwise.h"

namespace kernsmith {

constexpr bool IsFloat(DataType type) {
  return type == DataType::kFloat32 || type == DataType::kFloat16 || type == DataType::kBfloat16;
}

constexpr bool IsInteger(DataType type) {
  return IsQuantized(type) || type == DataType::kInt16 || type == DataType::kInt32 ||
         type == DataType::kUint32 || type == DataType::kInt64;
}

// Whether its elements stand for themselves, as indices do.
constexpr bool IsPlainInteger(const TensorFormat& format) {
  const bool may_have_codes = IsQuantized(format.type) || format.type == DataType::kInt16;
  return IsInteger(format.type) && (format.scale == 0 || !may_have_codes);
}

// Integers are computed in int32, or in int64 if they would not fit.
constexpr DataType WorkingInteger(DataType type) {
  return type == DataType::kInt64 || type == DataType::kUint32 ? DataType::kInt64
                                                               : DataType::kInt32;
}

// Infinite beyond the largest float.
float NearestFloat(double value);

// The nearest whole number, with ties away from zero, as far as any code reaches. NaN gives 0.
int32_t RoundSteps(double steps);

ElementFunction FunctionOf(const Pointwise& pointwise);

// The same number in another format, clamped to `range`. Each side is a float or has codes.
Term Convert(Term x, const TensorFormat& output, FloatRange range = kAllFloats);

// The same for a whole tensor of `count` elements.
StepResult PlanConversion(size_t count, const TensorFormat& input, const TensorFormat& output,
                          const KernelChoice& choice);

// The elements themselves in another type; scales play no part. A float is cut toward zero and
// saturates, with NaN as the largest integer; integers wrap; a complex number gives its real part.
Term Cast(Term x, DataType type);

// Of a complex64, as float32.
Term Magnitude(Term z);

// It takes a code and gives another, both counted from their zero points.
using CodeFunction = std::function<int32_t(int32_t steps)>;

// The result saturates. Planning makes a table of the function.
Term MapCodes(Term x, const TensorFormat& output, const CodeFunction& function);

// A failure that names the types.
Term RefuseTypes(std::initializer_list<Term> inputs, const TensorFormat& output);

}  // namespace kernsmith
