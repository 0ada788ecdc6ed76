#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "src/kernels/elementwise/binary.h"

namespace kernsmith {

template <class T>
void AddAtAnyScale(size_t count, const void* a, const void* b, void* output,
                   const BinaryKernelParams& params, unsigned flags) {
  const bool clamped = (flags & kClamped) != 0;
  const double min = clamped ? params.min : std::numeric_limits<T>::min();
  const double max = clamped ? params.max : std::numeric_limits<T>::max();
  const size_t a_step = (flags & kScalarA) != 0 ? 0 : 1;
  const size_t b_step = (flags & kScalarB) != 0 ? 0 : 1;
  for (size_t i = 0; i < count; ++i) {
    const int32_t x = static_cast<const T*>(a)[i * a_step] - params.a_zero_point;
    const int32_t y = static_cast<const T*>(b)[i * b_step] - params.b_zero_point;
    // Both products are exact in double, so nothing is lost when they nearly cancel.
    const double sum = double{params.a_unit} * x + double{params.b_unit} * (params.b_sign * y);
    const double code = std::floor(sum / params.output_unit + 0.5) + params.output_zero_point;
    static_cast<T*>(output)[i] = static_cast<T>(std::clamp(code, min, max));
  }
}

template BinaryKernel::Function AddAtAnyScale<int8_t>;
template BinaryKernel::Function AddAtAnyScale<uint8_t>;

}  // namespace kernsmith
