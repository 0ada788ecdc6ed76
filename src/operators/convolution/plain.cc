#include "src/operators/convolution/plain.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <type_traits>
#include <utility>
#include <vector>

#include "src/base/buffer.h"
#include "src/base/errors.h"
#include "src/kernels/requantize/fixed_point.h"
#include "src/kernels/requantize/pack.h"
#include "src/operators/convolution/filter.h"

namespace kernsmith {
namespace {

// What a layer keeps. Weights are [O][height][width][I / groups], depthwise or not.
struct PlainLayer {
  ConvolutionProblem problem;  // Without its arrays.
  Requantization mode;
  Buffer weights;
  std::vector<double> bias;  // Of a float layer.
  std::vector<int64_t> integer_bias;
  std::vector<ChannelScale> scales;  // A hybrid layer's are those of its weights.
};

// Each loop is short enough for narrow sums, which compilers put in vectors.
template <class Input, class Weight>
auto InnerProduct(const Input* input, const Weight* weights, size_t count,
                  const PlainLayer& layer) {
  constexpr size_t kChunk = 128;
  if constexpr (std::is_floating_point_v<Input>) {
    constexpr size_t kLanes = 8;
    double total = 0;
    size_t i = 0;
    while (count - i >= kLanes) {
      float sums[kLanes] = {};
      for (const size_t end = std::min(count, i + kChunk); end - i >= kLanes; i += kLanes) {
        for (size_t j = 0; j < kLanes; ++j)
          sums[j] += input[i + j] * static_cast<float>(weights[i + j]);
      }
      for (const float sum : sums) total += sum;
    }
    for (; i < count; ++i) total += double{input[i]} * weights[i];
    return total;
  } else {
    using Difference = std::conditional_t<sizeof(Input) == 1, int16_t, int32_t>;
    const int32_t input_zero = layer.problem.input.zero_point;
    const int32_t weight_zero = layer.problem.weight_zero_point;
    int64_t total = 0;
    for (size_t start = 0; start < count; start += kChunk) {
      int32_t sum = 0;
      for (size_t i = start, end = std::min(count, start + kChunk); i < end; ++i) {
        sum += static_cast<Difference>(input[i] - input_zero) *
               static_cast<int16_t>(weights[i] - weight_zero);
      }
      total += sum;
    }
    return total;
  }
}

int64_t SaturatedSum(int64_t a, int64_t b) {
  int64_t sum = 0;
  if (__builtin_add_overflow(a, b, &sum)) return b < 0 ? INT64_MIN : INT64_MAX;
  return sum;
}

// Within int32 these are the kernels' formulas to the bit.
double Requantize(int64_t sum, const ChannelScale& scale, const PlainLayer& layer) {
  const bool wraps = layer.mode == Requantization::kTflite;
  if (layer.problem.arithmetic == Arithmetic::kInt16 && !layer.problem.needs_plain_sums) {
    return std::floor(static_cast<double>(sum) * Int16Multiplier(layer.mode, scale.precise) + 0.5);
  }
  if (wraps) return ApplyFixedPoint(static_cast<int32_t>(sum), ToFixedPoint(scale.precise));
  if (layer.mode == Requantization::kFp32)
    return std::nearbyint(static_cast<float>(sum) * scale.single);
  if (sum < INT32_MIN || sum > INT32_MAX)
    return std::floor(static_cast<double>(sum) * scale.single + 0.5);
  // The multiplier holds a float exactly. With a shift of 1, any sum but 0 saturates already.
  const FixedPoint fixed = ToFixedPoint(scale.single);
  const int shift = std::max(31 - fixed.exponent, 1);
  return static_cast<double>((sum * fixed.multiplier + (int64_t{1} << (shift - 1))) >> shift);
}

void Finish(const PlainLayer& layer, double sum, size_t channel, void* output, size_t index) {
  const ConvolutionProblem& problem = layer.problem;
  if (problem.arithmetic == Arithmetic::kHybrid) sum *= layer.scales[channel].precise;
  static_cast<float*>(output)[index] =
      std::clamp(static_cast<float>(sum + layer.bias[channel]), problem.output_range.min,
                 problem.output_range.max);
}

void Finish(const PlainLayer& layer, int64_t sum, size_t channel, void* output, size_t index) {
  const ConvolutionProblem& problem = layer.problem;
  const double steps =
      Requantize(SaturatedSum(sum, layer.integer_bias[channel]), layer.scales[channel], layer);
  const auto code = static_cast<int32_t>(std::clamp<double>(
      steps + problem.output.zero_point, problem.output_codes.min, problem.output_codes.max));
  if (problem.arithmetic == Arithmetic::kInt16) {
    static_cast<int16_t*>(output)[index] = static_cast<int16_t>(code);
  } else {
    static_cast<uint8_t*>(output)[index] = static_cast<uint8_t>(code);
  }
}

template <class Input, class Weight>
class PlainPlan final : public ConvolutionPlan {
 public:
  PlainPlan(const PlainLayer& layer, const ConvolutionGeometry& geometry)
      : layer_(layer), problem_(layer.problem), geometry_(geometry) {}

  Traits traits() const override { return {.channel_step = 1}; }

  void Run(const ConvolutionTile& tile) const override {
    size_t pixel = 0;
    for (size_t y = tile.row_begin; y < tile.row_end; ++y) {
      for (size_t x = 0; x < geometry_.output_width; ++x, ++pixel) {
        for (size_t channel = tile.channel_begin; channel < tile.channel_end; ++channel) {
          Finish(layer_, Sum(tile, y, x, channel), channel, tile.output,
                 pixel * problem_.output_channels + channel);
        }
      }
    }
  }

 private:
  auto Sum(const ConvolutionTile& tile, size_t y, size_t x, size_t channel) const {
    const size_t groups = problem_.depthwise ? problem_.input_channels : problem_.groups;
    const size_t inputs = problem_.input_channels / groups;
    const Input* group = static_cast<const Input*>(tile.input) +
                         channel / (problem_.output_channels / groups) * inputs;
    const Weight* weights = layer_.weights.template data<Weight>() + channel * problem_.depth();
    std::conditional_t<std::is_floating_point_v<Input>, double, int64_t> sum = 0;
    for (size_t i = 0; i < problem_.window_height; ++i) {
      // Coordinates before the image wrap round, and so compare as being after it.
      const size_t row =
          y * problem_.stride_height + i * problem_.dilation_height - geometry_.pad_top;
      for (size_t j = 0; j < problem_.window_width; ++j, weights += inputs) {
        const size_t column =
            x * problem_.stride_width + j * problem_.dilation_width - geometry_.pad_left;
        if (row >= geometry_.input_height || column >= geometry_.input_width) continue;
        const size_t pixel = (row - tile.first_input_row) * geometry_.input_width + column;
        sum += InnerProduct(group + pixel * problem_.input_channels, weights, inputs, layer_);
      }
    }
    return sum;
  }

  const PlainLayer& layer_;
  const ConvolutionProblem& problem_;
  ConvolutionGeometry geometry_;
};

class PackedPlain final : public PackedConvolution {
 public:
  explicit PackedPlain(PlainLayer layer) : layer_(std::move(layer)) {}

  DataType input_type() const override { return layer_.problem.input.type; }

  Result<std::unique_ptr<ConvolutionPlan>> Plan(
      const ConvolutionGeometry& geometry) const override {
    if (layer_.problem.arithmetic == Arithmetic::kFloat) return PlanAs<float, float>(geometry);
    if (input_type() == DataType::kFloat32) return PlanAs<float, int8_t>(geometry);
    if (input_type() == DataType::kInt16) return PlanAs<int16_t, int8_t>(geometry);
    if (input_type() == DataType::kInt8) return PlanAs<int8_t, int8_t>(geometry);
    return PlanAs<uint8_t, int8_t>(geometry);
  }

 private:
  template <class Input, class Weight>
  std::unique_ptr<ConvolutionPlan> PlanAs(const ConvolutionGeometry& geometry) const {
    return std::make_unique<PlainPlan<Input, Weight>>(layer_, geometry);
  }

  PlainLayer layer_;
};

}  // namespace

std::optional<ConvolutionEstimate> EstimatePlainConvolution(const ConvolutionProblem& problem,
                                                            const ConvolutionGeometry& /*expected*/,
                                                            const KernelChoice& /*choice*/) {
  constexpr size_t kChannelBytes = sizeof(int64_t) + sizeof(ChannelScale);
  return ConvolutionEstimate{
      .cost = HUGE_VAL,  // The last resort.
      .packed_bytes = SaturatingSum(problem.weight_bytes(),
                                    SaturatingProduct({problem.output_channels, kChannelBytes}))};
}

PackedResult PackPlainConvolution(const ConvolutionProblem& problem,
                                  const ConvolutionGeometry& /*expected*/,
                                  const KernelChoice& choice) {
  PlainLayer layer = {problem.WithoutArrays(), choice.requantization};
  KERNSMITH_ASSIGN_OR_RETURN(layer.weights, Buffer::Allocate(problem.weight_bytes()));
  CopyFilters(problem, layer.weights.data());
  const size_t channels = problem.output_channels;
  if (problem.arithmetic == Arithmetic::kQuantized) {
    const auto* bias = static_cast<const int32_t*>(problem.bias);
    layer.integer_bias.assign(bias, bias + channels);
  } else if (problem.arithmetic == Arithmetic::kInt16) {
    const auto* bias = static_cast<const int64_t*>(problem.bias);
    layer.integer_bias.assign(bias, bias + channels);
  } else {
    const auto* bias = static_cast<const float*>(problem.bias);
    layer.bias.assign(bias, bias + channels);
  }
  layer.scales.assign(problem.scales.begin(), problem.scales.end());
  if (problem.arithmetic == Arithmetic::kHybrid) {
    for (const float scale : problem.weight_scales) layer.scales.push_back({scale, scale});
  }
  return MakePacked<PackedPlain>(std::move(layer));
}

}  // namespace kernsmith
