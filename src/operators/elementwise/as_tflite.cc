#include "src/operators/elementwise/as_tflite.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <vector>

#include "src/kernels/requantize/fixed_point.h"
#include "src/operators/elementwise/portable_math.h"

namespace kernsmith::as_tflite {
namespace {

// Beyond these every step saturates or vanishes. A scale that is not valid gives the lower.
FixedPoint Bounded(double scale) {
  return ToFixedPoint(scale > 0x1p-31 ? std::min(scale, 0x1p30) : 0);
}

int32_t SaturateShort(int64_t value) {
  return static_cast<int32_t>(std::clamp<int64_t>(value, INT16_MIN, INT16_MAX));
}

// The product of an int16 and the top 16 bits of a multiplier.
int32_t ShortProduct(int32_t value, FixedPoint scale) {
  const int32_t multiplier = SaturateShort((int64_t{scale.multiplier} + (1 << 15)) >> 16);
  return SaturateShort((value * multiplier + (1 << 14)) >> 15);
}

// The logistic function at every 24th, in 65536ths. Each point is moved by half of the error in the
// middle of the segment that follows, and the last is as high as 16 bits go.
using LogisticPoints = std::array<int32_t, 256>;

LogisticPoints MakeLogisticPoints() {
  const auto at = [](double index) { return 65536 * portable::Logistic(index / 24); };
  LogisticPoints points;
  for (int i = 0; i < 256; ++i) {
    const double error = at(i + 0.5) - (at(i) + at(i + 1)) / 2;
    points[i] = static_cast<int32_t>(std::round(at(i) + error / 2));
  }
  points.back() = 65535;
  return points;
}

// Takes int16 steps to units of 1 / (3 * 4096), by a multiplier of 15 bits.
auto InTableUnits(float scale) {
  double multiplier = scale > 0 ? std::min(scale * 4096.0 * 3, 0x1p30) : 0;
  int shift = 0;
  for (; multiplier <= INT16_MAX / 2.0 && shift <= 30; ++shift) multiplier *= 2;
  return [whole = static_cast<int64_t>(multiplier), shift](int32_t steps) {
    return (steps * whole + (int64_t{1} << shift >> 1)) >> shift;
  };
}

// Between the points, which are 2^bits apart. The result has that many more bits.
int64_t LogisticOfMagnitude(int64_t position, int bits, int64_t beyond) {
  static const LogisticPoints points = MakeLogisticPoints();
  if (position >> bits >= 255) return beyond << bits;
  const auto index = static_cast<size_t>(position >> bits);
  return (int64_t{points[index]} << bits) +
         position % (1 << bits) * (points[index + 1] - points[index]);
}

}  // namespace

CodeFunction TwoSlopes(double negative, double positive) {
  return [below = Bounded(std::fabs(negative)), flips = negative < 0,
          above = Bounded(positive)](int32_t steps) {
    return steps >= 0 ? ApplyFixedPoint(steps, above)
                      : ApplyFixedPoint(flips ? -steps : steps, below);
  };
}

CodeFunction HardSwish(const TensorFormat& input, const TensorFormat& output) {
  const float fine_scale = input.scale / 128;
  const FixedPoint to_output = Bounded(fine_scale / output.scale);
  const FixedPoint to_gate = Bounded(fine_scale / (3.0f / 32768));
  return [to_output, to_gate](int32_t steps) {
    const int32_t fine = steps * 128;
    // x / 3, saturated to [-1, 1), in 15 bits. The last doubling follows the product.
    const int up = std::max(to_gate.exponent, 0), last = std::min(up, 1);
    int32_t gate = ShortProduct(SaturateShort(SaturatingShiftLeft(fine, up - last)), to_gate);
    gate = RoundedShiftRight(SaturateShort(gate * (int64_t{1} << last)), up - to_gate.exponent);
    const int32_t product = ((gate + 32768) >> 1) * ShortProduct(fine, to_output) / 32768;
    return to_output.exponent > 0 ? SaturatingShiftLeft(product, to_output.exponent)
                                  : RoundedShiftRight(product, -to_output.exponent);
  };
}

CodeFunction ShortLogistic(const TensorFormat& input) {
  return [in_units = InTableUnits(input.scale)](int32_t steps) {
    const int64_t x = in_units(steps), upper = LogisticOfMagnitude(std::abs(x), 9, 65534);
    return static_cast<int32_t>((x >= 0 ? upper + 512 : (1 << 25) - upper + 511) >> 10);
  };
}

CodeFunction ShortTanh(const TensorFormat& input) {
  return [in_units = InTableUnits(input.scale)](int32_t steps) {
    const int64_t x = in_units(steps),
                  rise = LogisticOfMagnitude(std::abs(x), 8, 65535) - (1 << 23);
    return static_cast<int32_t>((x >= 0 ? rise + 128 : 127 - rise) >> 8);
  };
}

CodeFunction Interpolated(const std::function<double(double)>& real, const TensorFormat& input,
                          const TensorFormat& output) {
  constexpr int kSegments = 512, kSegmentBits = 7;
  const auto number = [](const TensorFormat& format, int32_t code) {
    return format.scale * static_cast<float>(code - format.zero_point);
  };
  const float first = number(input, INT16_MIN), last = number(input, INT16_MAX);
  const float lowest = number(output, INT16_MIN), highest = number(output, INT16_MAX);
  const float step = (last - first) / kSegments, per_unit = 65536 / (highest - lowest);
  const auto steps_at = [&](float x) {
    const double y = real(x);
    return (std::isinf(y) ? (y < 0 ? lowest : highest) : NearestFloat(y)) * per_unit;
  };
  const auto round = [](float value) { return static_cast<float>(RoundHalfAway(value)); };
  const auto code = [](float steps) { return std::clamp(RoundSteps(steps), INT16_MIN, INT16_MAX); };

  std::vector<int32_t> points;
  for (int i = 0; i < kSegments; ++i) {
    const float x = first + static_cast<float>(i) * step;
    const float here = round(steps_at(x)),
                next = steps_at(first + static_cast<float>(i + 1) * step);
    const float error = round((next + here) / 2) - round(steps_at(x + step / 2));
    points.push_back(code(here - round(error / 2)));
  }
  points.push_back(code(steps_at(last)));

  return [points, from_lowest = input.zero_point - INT16_MIN,
          zero = output.zero_point](int32_t steps) {
    const int32_t position = steps + from_lowest, segment = position >> kSegmentBits;
    const auto rise = static_cast<int16_t>(points[segment + 1] - points[segment]);
    const int32_t along = position - (segment << kSegmentBits);
    return static_cast<int16_t>(points[segment] + ((rise * along + 64) >> kSegmentBits)) - zero;
  };
}

}  // namespace kernsmith::as_tflite
