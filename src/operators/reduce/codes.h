// Codes in plain C++, for the operators here that no kernel serves in full.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "kernsmith/types.h"
#include "src/base/quantization.h"
#include "src/operators/unary/pointwise.h"

namespace kernsmith {

// The code that lies `steps` from the zero point, rounded and saturated. NaN counts as 0.
inline int32_t CodeAt(double steps, const TensorFormat& format) {
  const CodeRange range = FullRange(format.type);
  const double code = (std::isnan(steps) ? 0 : steps) + format.zero_point;
  // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is never negative.
  return static_cast<int32_t>(std::clamp<double>(code, range.min, range.max) - range.min + 0.5) +
         range.min;
}

// Calls body(Element{}) for an integer type, or for bool as uint8_t.
template <class Body>
auto WithIntegerType(DataType type, Body body) {
  switch (type) {
    case DataType::kInt8:
      return body(int8_t{});
    case DataType::kInt16:
      return body(int16_t{});
    case DataType::kInt32:
      return body(int32_t{});
    case DataType::kInt64:
      return body(int64_t{});
    default:
      return body(uint8_t{});
  }
}

}  // namespace kernsmith
