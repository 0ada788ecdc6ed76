#include "src/operators/unary/widen.h"

#include <bit>
#include <cstdint>
#include <vector>

#include "src/base/errors.h"
#include "src/base/quantization.h"
#include "src/base/sizes.h"

namespace kernsmith {
namespace {

// Free of branches and of arithmetic on subnormal floats, so that its loop vectorizes and is quick.
float WidenHalf(uint16_t half) {
  const uint32_t magnitude = half & 0x7FFFu;
  const uint32_t rebias = magnitude >= 0x7C00 ? 255 - 31 : 127 - 15;
  const uint32_t normal = (magnitude << 13) + (rebias << 23);
  const auto subnormal =
      std::bit_cast<uint32_t>(static_cast<float>(static_cast<int32_t>(magnitude)) * 0x1p-24f);
  return std::bit_cast<float>((magnitude < 0x400 ? subnormal : normal) | (half & 0x8000u) << 16);
}

class WidenHalves final : public PlannedLayer {
 public:
  explicit WidenHalves(const Shape& shape) : PlannedLayer(shape) {}

  void RunShare(const void* input, void* output, Share share) const override {
    const ItemRange elements = share.Of(SaturatingProduct(output_shape()));
    for (size_t i = elements.first; i < elements.end; ++i) {
      static_cast<float*>(output)[i] = WidenHalf(static_cast<const uint16_t*>(input)[i]);
    }
  }
};

class DequantizeChannels final : public PlannedLayer {
 public:
  DequantizeChannels(const Shape& shape, size_t axis, std::span<const float> scales,
                     const TensorFormat& input)
      : PlannedLayer(shape),
        view_(ViewFromAxis(shape, axis)),
        scales_(scales.begin(), scales.end()),
        zero_point_(Recode(input, DataType::kUint8).zero_point),
        flip_(FlipToUnsigned(input.type)) {}

  void RunShare(const void* input, void* output, Share share) const override {
    const ItemRange slabs = share.Of(view_.outer);
    const size_t first = slabs.first * view_.size * view_.inner;
    const auto* codes = static_cast<const uint8_t*>(input) + first;
    auto* values = static_cast<float*>(output) + first;
    for (size_t outer = slabs.first; outer < slabs.end; ++outer) {
      for (const float scale : scales_) {
        for (size_t i = 0; i < view_.inner; ++i) {
          *values++ = scale * static_cast<float>((*codes++ ^ flip_) - zero_point_);
        }
      }
    }
  }

 private:
  AxisView view_;
  std::vector<float> scales_;
  int32_t zero_point_;
  uint8_t flip_;
};

}  // namespace

LayerResult PlanWidenHalves(const Shape& shape) { return MakeLayer<WidenHalves>(shape); }

LayerResult PlanDequantizeChannels(const Shape& shape, size_t axis, std::span<const float> scales,
                                   const TensorFormat& input) {
  if (axis >= shape.size() || scales.size() != shape[axis]) {
    return InvalidArgument(scales.size(), " scales do not suit axis ", axis, " of ", shape);
  }
  return MakeLayer<DequantizeChannels>(shape, axis, scales, input);
}

}  // namespace kernsmith
