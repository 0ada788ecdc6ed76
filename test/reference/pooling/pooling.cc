#include "test/reference/pooling/pooling.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>

namespace kernsmith::reference {
namespace {

// Along one axis, the input indices in each window.
Groups AxisWindows(size_t size, size_t window, size_t stride, Padding padding) {
  const size_t outputs =
      padding == Padding::kSame ? (size + stride - 1) / stride : (size - window) / stride + 1;
  const size_t span = (outputs - 1) * stride + window;
  const size_t before = span > size ? (span - size) / 2 : 0;
  Groups windows(outputs);
  for (size_t output = 0; output < outputs; ++output) {
    for (size_t i = 0; i < size; ++i) {
      if (i + before >= output * stride && i + before < output * stride + window) {
        windows[output].push_back(i);
      }
    }
  }
  return windows;
}

// Every combination of one group an axis, as indices into the whole tensor.
Groups Combine(const Shape& shape, const std::vector<Groups>& axes) {
  Groups combined = {{0}};
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    Groups longer;
    for (const auto& outer_group : combined) {
      for (const auto& inner_group : axes[axis]) {
        auto& group = longer.emplace_back();
        for (const size_t outer : outer_group) {
          for (const size_t inner : inner_group) group.push_back(outer * shape[axis] + inner);
        }
      }
    }
    combined = longer;
  }
  return combined;
}

Groups Singles(size_t size) {
  Groups singles;
  for (size_t i = 0; i < size; ++i) singles.push_back({i});
  return singles;
}

}  // namespace

Groups PoolWindows(const Shape& shape, const PoolParams& params) {
  return Combine(shape,
                 {Singles(shape[0]),
                  AxisWindows(shape[1], params.window_height, params.stride_height, params.padding),
                  AxisWindows(shape[2], params.window_width, params.stride_width, params.padding),
                  Singles(shape[3])});
}

Groups ReducedGroups(const Shape& shape, const std::vector<size_t>& axes) {
  std::vector<Groups> groups;
  for (const size_t size : shape) groups.push_back(Singles(size));
  for (const size_t axis : axes) {
    groups[axis] = AxisWindows(shape[axis], shape[axis], 1, Padding::kValid);
  }
  return Combine(shape, groups);
}

int64_t DivideRounded(int64_t numerator, int64_t denominator) {
  const int64_t magnitude = (2 * std::abs(numerator) + denominator) / (2 * denominator);
  return numerator < 0 ? -magnitude : magnitude;
}

int64_t ScaleFixedPoint(int64_t value, int64_t multiplier, int exponent) {
  for (; exponent > 0; --exponent) value = std::clamp<int64_t>(2 * value, INT32_MIN, INT32_MAX);
  return DivideRounded((value * multiplier + (1 << 30)) >> 31, int64_t{1} << -exponent);
}

int64_t QuantizedMean(int64_t sum, int64_t count, double scale_ratio) {
  int exponent = 0;
  int64_t multiplier = std::llround(std::frexp(scale_ratio, &exponent) * 0x1p31);
  if (multiplier == int64_t{1} << 31) {
    multiplier /= 2;
    ++exponent;
  }
  if (exponent < -31) return 0;
  const int shift = std::min(std::ilogb(static_cast<double>(count)), 31 + exponent);
  return ScaleFixedPoint(sum, (multiplier << shift) / count, exponent - shift);
}

}  // namespace kernsmith::reference
