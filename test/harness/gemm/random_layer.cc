#include "test/harness/gemm/random_layer.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "src/base/quantization.h"
#include "test/reference/requantize/requantize.h"

namespace kernsmith::testing {
namespace {

// Uniform codes, or only the extremes, which overflow any 16-bit intermediate.
std::vector<int32_t> RandomCodes(Random& random, size_t count, CodeRange range) {
  std::vector<int32_t> codes = random.Ints(count, range.min, range.max);
  if (random.Int(0, 3) == 0) {
    for (int32_t& code : codes) code = code % 2 == 0 ? range.min : range.max;
  }
  return codes;
}

std::vector<float> RandomReals(Random& random, size_t count, float limit, bool whole_numbers) {
  std::vector<float> values = random.Floats(count, -limit, limit);
  if (whole_numbers) {
    for (float& value : values) value = std::round(value);
  }
  return values;
}

// Mostly a scale that takes a sum of this magnitude to within a rounding error of a tie, where the
// modes differ. Powers of two make exact ties.
ChannelScale RandomScale(Random& random, double magnitude, bool wild) {
  double scale = (random.Int(0, 120) + 0.5) / std::max(magnitude, 256.0);
  if (random.Int(0, 3) == 0) scale = std::ldexp(1, std::ilogb(scale));
  if (wild) scale = random.Pick({scale, scale, scale, 0.0, 1e-11, 0.25, 0.5, 1.0, 1.8, 4.0, 3e38});
  return {static_cast<float>(scale), scale};
}

// TensorFlow Lite's formula, in integers, for a scale in [2^-31, 1).
double RequantizeInt16AsTflite(int64_t sum, double scale) {
  int exponent = 0;
  const auto multiplier = std::llround(std::ldexp(std::frexp(scale, &exponent), 31));
  const int64_t reduced = multiplier < 0x7FFF0000 ? (multiplier + (1 << 15)) >> 16 : 0x7FFF;
  const int shift = 15 - exponent;
  return static_cast<double>((sum * reduced + (int64_t{1} << (shift - 1))) >> shift);
}

}  // namespace

RandomLayer::RandomLayer(Random& random, const reference::ConvolutionShape& shape,
                         Arithmetic arithmetic, DataType input_type, Requantization mode,
                         bool whole_numbers)
    : shape_(shape),
      problem_{.arithmetic = arithmetic,
               .groups = shape.groups,
               .input_channels = shape.input_channels(),
               .output_channels = shape.output_channels(),
               .window_height = shape.height.window,
               .window_width = shape.width.window,
               .stride_height = shape.height.stride,
               .stride_width = shape.width.stride,
               .dilation_height = shape.height.dilation,
               .dilation_width = shape.width.dilation} {
  if (arithmetic == Arithmetic::kQuantized) {
    MakeQuantized(random, input_type, mode);
    return;
  }
  if (arithmetic == Arithmetic::kInt16) {
    MakeInt16(random, mode);
    return;
  }
  bias_ = RandomReals(random, shape.output_channels(), 10, whole_numbers);
  problem_.bias = bias_.data();
  problem_.output_range =
      random.Pick<FloatRange>({{-INFINITY, INFINITY}, {0, INFINITY}, {-50, 60}});
  MakeFloat(random, whole_numbers);
  for (auto& [value, tolerance] : expected_) {
    value = std::clamp<double>(value, problem_.output_range.min, problem_.output_range.max);
  }
}

void RandomLayer::MakeQuantized(Random& random, DataType input_type, Requantization mode) {
  const CodeRange inputs = FullRange(input_type);
  problem_.input = {input_type, 1, random.Int(inputs.min, inputs.max)};
  const DataType output_type = random.Pick({DataType::kInt8, DataType::kUint8});
  const CodeRange outputs = FullRange(output_type);
  problem_.output = {output_type, 1,
                     random.Pick({outputs.min, random.Int(outputs.min, outputs.max)})};
  problem_.output_codes =
      random.Pick<CodeRange>({outputs, outputs, {outputs.min + 40, outputs.max - 30}});
  problem_.weight_zero_point = random.Pick({0, 0, 0, -3, 5, -128, 127});

  const std::vector<int32_t> input = RandomCodes(random, shape_.input_size(), inputs);
  const std::vector<int32_t> weights = RandomCodes(random, shape_.weight_size(), {-128, 127});
  const size_t channels = shape_.output_channels();
  const bool wild = random.Int(0, 3) == 0;
  bias_codes_ = random.Ints(channels, -20000, 20000);
  for (int32_t& bias : bias_codes_) {
    if (wild) bias = random.Pick({bias, bias, INT32_MIN, INT32_MAX, 1 << 30});
  }
  const std::vector<int32_t> sums = reference::ConvolveCodes(
      shape_, input, problem_.input.zero_point, weights, problem_.weight_zero_point, bias_codes_);
  for (size_t i = 0; i < channels; ++i)
    scales_.push_back(RandomScale(random, std::abs(1.0 * sums[i]), wild));
  for (size_t i = 0; i < sums.size(); ++i) {
    const int32_t code = reference::RequantizeToCode(
        sums[i], scales_[i % channels], mode, problem_.output.zero_point, problem_.output_codes.min,
        problem_.output_codes.max);
    expected_.push_back({.value = static_cast<double>(static_cast<uint8_t>(code))});
  }
  input_.assign(input.begin(), input.end());
  weight_codes_.assign(weights.begin(), weights.end());
  problem_.weights = weight_codes_.data();
  problem_.bias = bias_codes_.data();
  problem_.scales = scales_;
}

void RandomLayer::MakeInt16(Random& random, Requantization mode) {
  problem_.input = {DataType::kInt16, 1, random.Pick({0, 0, -7})};
  problem_.output = {DataType::kInt16, 1, random.Pick({0, 0, 11})};
  problem_.output_codes = random.Pick<CodeRange>({{INT16_MIN, INT16_MAX}, {0, 20000}});
  problem_.weight_zero_point = random.Pick({0, 0, 127});
  // The least codes make sums that leave int32 soonest.
  const bool least = random.Int(0, 2) == 0;
  const std::vector<int32_t> input =
      RandomCodes(random, shape_.input_size(), {INT16_MIN, least ? INT16_MIN + 9 : INT16_MAX});
  const std::vector<int32_t> weights =
      RandomCodes(random, shape_.weight_size(), {-128, least ? -120 : 127});
  const auto less = [](const std::vector<int32_t>& codes, int32_t zero_point) {
    std::vector<float> numbers(codes.begin(), codes.end());
    for (float& number : numbers) number -= static_cast<float>(zero_point);
    return numbers;
  };
  // In double precision these sums are exact.
  expected_ = reference::ConvolveFloats(shape_, less(input, problem_.input.zero_point),
                                        less(weights, problem_.weight_zero_point), {});
  const size_t channels = shape_.output_channels();
  for (size_t i = 0; i < channels; ++i) {
    wide_bias_.push_back(int64_t{random.Int(-99999, 99999)} * random.Pick({1, 1 << 18}));
    const double total = std::abs(expected_[i].value + static_cast<double>(wide_bias_[i]));
    const double scale = random.Float(2000, 40000) / std::max(total, 65536.0);
    scales_.push_back({static_cast<float>(scale), scale});
  }
  for (size_t i = 0; i < expected_.size(); ++i) {
    const int64_t sum = std::llround(expected_[i].value) + wide_bias_[i % channels];
    const double scale = scales_[i % channels].precise;
    const double scaled = mode == Requantization::kTflite
                              ? RequantizeInt16AsTflite(sum, scale)
                              : std::floor(static_cast<double>(sum) * scale + 0.5);
    expected_[i] = {std::clamp<double>(scaled + problem_.output.zero_point,
                                       problem_.output_codes.min, problem_.output_codes.max)};
  }
  input_.assign(input.begin(), input.end());
  weight_codes_.assign(weights.begin(), weights.end());
  problem_.weights = weight_codes_.data();
  problem_.bias = wide_bias_.data();
  problem_.scales = scales_;
}

void RandomLayer::MakeFloat(Random& random, bool whole_numbers) {
  input_ = RandomReals(random, shape_.input_size(), 8, whole_numbers);
  weights_ = RandomReals(random, shape_.weight_size(), 8, whole_numbers);
  problem_.weights = weights_.data();
  expected_ = reference::ConvolveFloats(shape_, input_, weights_, bias_);
  if (whole_numbers) {
    for (reference::BoundedValue& expected : expected_) expected.tolerance = 0;
  }
}

std::vector<uint8_t> RandomLayer::InputBytes(DataType type) const {
  const size_t size = ElementSize(type);
  std::vector<uint8_t> bytes(input_.size() * size);
  for (size_t i = 0; i < input_.size(); ++i) {
    const int32_t code = static_cast<int32_t>(input_[i]);  // Every target is little-endian.
    std::memcpy(&bytes[i * size],
                type == DataType::kFloat32 ? static_cast<const void*>(&input_[i]) : &code, size);
  }
  return bytes;
}

::testing::AssertionResult RandomLayer::Matches(const uint8_t* output, size_t stride) const {
  const size_t channels = shape_.output_channels();
  for (size_t i = 0; i < expected_.size(); ++i) {
    const uint8_t* element = output + (i / channels * stride + i % channels) * output_bytes();
    float actual = *element;
    if (output_bytes() == sizeof(int16_t))
      actual = static_cast<int16_t>(element[0] | element[1] << 8);
    if (output_bytes() == sizeof(float)) std::memcpy(&actual, element, sizeof(float));
    if (!(std::abs(actual - expected_[i].value) <= expected_[i].tolerance)) {
      return ::testing::AssertionFailure()
             << "pixel " << i / channels << ", channel " << i % channels << " is " << actual
             << ", not " << expected_[i].value;
    }
  }
  return ::testing::AssertionSuccess();
}

}  // namespace kernsmith::testing
