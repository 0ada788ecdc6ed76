#include "src/operators/elementwise/dequantize_weights.h"

#include <cstddef>
#include <cstdint>

#include "src/base/sizes.h"
#include "src/operators/base/shapes.h"

namespace kernsmith {
namespace {

template <int kBits>
int32_t PackedCode(const uint8_t* bytes, size_t i) {
  constexpr size_t kPerByte = 8 / kBits;
  const auto at_top = static_cast<int8_t>(bytes[i / kPerByte] << (8 - kBits * (i % kPerByte + 1)));
  return at_top >> (8 - kBits);
}

// The tensor is a row of groups, each of neighbouring elements that share a scale.
class DequantizeWeights final : public Step {
 public:
  DequantizeWeights(const Shape& shape, const TensorFormat& format,
                    const ChannelQuantization& channels)
      : format_(format), channels_(channels), count_(SaturatingProduct(shape)), group_(count_) {
    if (channels.scales.empty()) return;
    group_ =
        channels.block_size != 0 ? channels.block_size : ViewFromAxis(shape, channels.axis).inner;
  }

  Status Run(const StepArgs& args) const override {
    const auto* bytes = args.input<uint8_t>();
    switch (format_.type) {
      case DataType::kInt2:
        return Widen<int32_t>(args, [bytes](size_t i) { return PackedCode<2>(bytes, i); });
      case DataType::kInt4:
        return Widen<int32_t>(args, [bytes](size_t i) { return PackedCode<4>(bytes, i); });
      case DataType::kInt8:
        return Widen<int32_t>(args, [codes = args.input<int8_t>()](size_t i) { return codes[i]; });
      case DataType::kInt16:
        return Widen<int32_t>(args, [codes = args.input<int16_t>()](size_t i) { return codes[i]; });
      case DataType::kInt32:
        return Widen<int64_t>(args, [codes = args.input<int32_t>()](size_t i) { return codes[i]; });
      default:
        return Widen<int32_t>(args, [bytes](size_t i) { return bytes[i]; });
    }
  }

 private:
  template <class Steps, class CodeAt>
  Status Widen(const StepArgs& args, CodeAt code_at) const {
    if (count_ == 0) return {};
    float* values = args.output<float>();
    const size_t scales = channels_.scales.size();
    const Cost cost = CostOfBytes(8 * static_cast<double>(count_));
    args.scheduler.Run(count_ / group_, cost, [&](ItemRange groups, std::byte*) {
      size_t index = scales == 0 ? 0 : groups.begin % scales;
      for (size_t group = groups.begin; group < groups.end; ++group) {
        const float scale = scales == 0 ? format_.scale : channels_.scales[index];
        const Steps zero =
            channels_.zero_points.empty() ? format_.zero_point : channels_.zero_points[index];
        for (size_t i = group * group_, end = i + group_; i < end; ++i) {
          values[i] = scale * static_cast<float>(code_at(i) - zero);
        }
        if (++index == scales) index = 0;
      }
    });
    return {};
  }

  TensorFormat format_;
  ChannelQuantization channels_;
  size_t count_;
  size_t group_;
};

}  // namespace

StepResult PlanDequantizeWeights(const Shape& shape, const TensorFormat& format,
                                 const ChannelQuantization& channels) {
  return MakeStep<DequantizeWeights>(shape, format, channels);
}

}  // namespace kernsmith
