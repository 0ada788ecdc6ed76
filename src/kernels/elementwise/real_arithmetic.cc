#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "src/kernels/elementwise/binary.h"

namespace kernsmith {
namespace {

double RealResult(BinaryOp op, double a, double b) {
  switch (op) {
    case BinaryOp::kAdd:
      return a + b;
    case BinaryOp::kSubtract:
      return a - b;
    case BinaryOp::kDivide:
      return a == 0 ? 0 : a / b;
    case BinaryOp::kMinimum:
      return std::min(a, b);
    case BinaryOp::kMaximum:
      return std::max(a, b);
    case BinaryOp::kSquaredDifference:
      return (a - b) * (a - b);
    case BinaryOp::kPrelu:
      return a < 0 ? a * b : a;
    default:
      return a * b;
  }
}

}  // namespace

template <class T>
void CombineAtAnyScale(size_t count, const void* a, const void* b, void* output,
                       const BinaryKernelParams& params, unsigned flags) {
  const bool clamped = (flags & kClamped) != 0;
  const double min = clamped ? params.min : std::numeric_limits<T>::min();
  const double max = clamped ? params.max : std::numeric_limits<T>::max();
  const size_t a_step = (flags & kScalarA) != 0 ? 0 : 1;
  const size_t b_step = (flags & kScalarB) != 0 ? 0 : 1;
  for (size_t i = 0; i < count; ++i) {
    const int32_t x = static_cast<const T*>(a)[i * a_step] - params.a_zero_point;
    const int32_t y = static_cast<const T*>(b)[i * b_step] - params.b_zero_point;
    // Both operands are exact in double, so nothing is lost when they nearly cancel.
    const double real = RealResult(params.op, double{params.a_unit} * x, double{params.b_unit} * y);
    const double code = std::floor(real / params.output_unit + 0.5) + params.output_zero_point;
    static_cast<T*>(output)[i] = static_cast<T>(std::clamp(code, min, max));
  }
}

template BinaryKernel::Function CombineAtAnyScale<int8_t>;
template BinaryKernel::Function CombineAtAnyScale<uint8_t>;
template BinaryKernel::Function CombineAtAnyScale<int16_t>;

}  // namespace kernsmith
