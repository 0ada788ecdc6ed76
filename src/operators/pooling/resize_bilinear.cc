#include "src/operators/pooling/resize_bilinear.h"

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>

#include "src/base/errors.h"
#include "src/base/quantization.h"

namespace kernsmith {
namespace {

// Where an output row or column lies: `fraction` of the way from one input index to another.
struct Sample {
  size_t low;
  size_t high;
  float fraction;
};

double InputPosition(size_t index, size_t input, size_t output, const ResizeParams& params) {
  const size_t ends = params.alignment == ResizeAlignment::kCornerPixels && output > 1 ? 1 : 0;
  const bool centered = params.alignment == ResizeAlignment::kEdges;
  const uint64_t from = input - ends;
  const uint64_t to = output - ends;
  if (params.declared_type == DataType::kInt8) {
    const uint64_t step = (1024 * from + to / 2) / to;
    const uint64_t position = index * step + (centered ? step / 2 : 0);
    return static_cast<double>(position) / 1024 - (centered ? 0.5 : 0.0);
  }
  const float step = static_cast<float>(from) / static_cast<float>(to);
  const float half = centered ? 0.5f : 0.0f;
  return (static_cast<float>(index) + half) * step - half;
}

Sample SampleAt(size_t index, size_t input, size_t output, const ResizeParams& params) {
  const double position =
      std::clamp(InputPosition(index, input, output, params), 0.0, static_cast<double>(input - 1));
  const auto low = static_cast<size_t>(position);
  const auto fraction = static_cast<float>(position - static_cast<double>(low));
  return {low, fraction > 0 ? low + 1 : low, fraction};
}

// A vertical strip of the output, narrow enough that two of its rows fit on the stack. It has
// all the channels of several columns, or else some channels of one.
struct Strip {
  std::span<const Sample> columns;
  size_t depth;
};

constexpr size_t kStripColumns = 128;
constexpr size_t kStripElements = 1024;

// The stage that differs between floats and codes. Codes fit a float's mantissa, and these plain
// IEEE operations give the same bytes everywhere.
struct Floats {
  using Element = float;
  static float Read(float value) { return value; }
  static float Write(float value) { return value; }
};

struct Codes {
  using Element = uint8_t;
  float Read(uint8_t code) const { return static_cast<float>(code ^ input_flip); }
  uint8_t Write(float value) const {
    const float half_up = value + 0.5f;  // Never negative, so the conversion rounds down.
    return static_cast<uint8_t>(static_cast<int32_t>(half_up) ^ output_flip);
  }
  uint8_t input_flip;
  uint8_t output_flip;
};

template <class Format>
class ResizeBilinear final : public PlannedLayer {
 public:
  using Element = typename Format::Element;

  ResizeBilinear(const Shape& shape, const ResizeParams& params, Format format)
      : PlannedLayer({shape[0], params.height, params.width, shape[3]}),
        input_height_(shape[1]),
        input_width_(shape[2]),
        params_(params),
        format_(format) {}

  void RunShare(const void* input, void* output, Share share) const override {
    const ItemRange rows = share.Of(output_shape()[0] * params_.height);
    const size_t channels = output_shape()[3];
    Sample columns[kStripColumns];
    for (size_t channel = 0; channel < channels; channel += kStripElements) {
      const size_t depth = std::min(kStripElements, channels - channel);
      const size_t width = std::clamp<size_t>(kStripElements / channels, 1, kStripColumns);
      for (size_t first = 0; first < params_.width; first += width) {
        const size_t count = std::min(width, params_.width - first);
        for (size_t i = 0; i < count; ++i) {
          columns[i] = SampleAt(first + i, input_width_, params_.width, params_);
        }
        RunStrip(static_cast<const Element*>(input) + channel, rows, {{columns, count}, depth},
                 static_cast<Element*>(output) + first * channels + channel);
      }
    }
  }

 private:
  // Each input row is interpolated across once, however many output rows lie next to it. Those
  // then blend two dense arrays, which fills vectors at any number of channels.
  void RunStrip(const Element* input, ItemRange rows, Strip strip, Element* output) const {
    const size_t input_row = input_width_ * output_shape()[3];
    const size_t output_row = params_.width * output_shape()[3];
    // An output row needs two neighbouring input rows, so their parity picks the slot.
    float widened[2][kStripElements];
    size_t held[2] = {SIZE_MAX, SIZE_MAX};
    const auto fetch = [&](size_t row) {
      if (std::exchange(held[row % 2], row) != row) {
        InterpolateAcross(input + row * input_row, strip, widened[row % 2]);
      }
      return widened[row % 2];
    };
    for (size_t y = rows.first; y < rows.end; ++y) {
      const size_t first_row = y / params_.height * input_height_;
      const Sample row = SampleAt(y % params_.height, input_height_, params_.height, params_);
      Blend(fetch(first_row + row.low), fetch(first_row + row.high), row.fraction,
            strip.columns.size() * strip.depth, output + y * output_row);
    }
  }

  void InterpolateAcross(const Element* row, Strip strip, float* __restrict output) const {
    const size_t channels = output_shape()[3];
    const Format format = format_;
    for (const Sample column : strip.columns) {
      const Element* left = row + column.low * channels;
      const Element* right = row + column.high * channels;
      for (size_t c = 0; c < strip.depth; ++c) {
        output[c] =
            format.Read(left[c]) * (1 - column.fraction) + format.Read(right[c]) * column.fraction;
      }
      output += strip.depth;
    }
  }

  void Blend(const float* top, const float* bottom, float down, size_t count,
             Element* __restrict output) const {
    const Format format = format_;
    for (size_t i = 0; i < count; ++i)
      output[i] = format.Write(top[i] * (1 - down) + bottom[i] * down);
  }

  size_t input_height_;
  size_t input_width_;
  ResizeParams params_;
  Format format_;
};

}  // namespace

LayerResult PlanResizeBilinear(const Shape& shape, const ResizeParams& params,
                               const TensorFormat& input, const TensorFormat& output) {
  KERNSMITH_RETURN_IF_ERROR(CheckLayerFormats(input, output));
  if (shape.size() != 4 || shape[1] == 0 || shape[2] == 0) {
    return InvalidArgument("input shape ", shape, " is not NHWC with at least one pixel");
  }

  if (!IsQuantized(input.type)) return MakeLayer<ResizeBilinear<Floats>>(shape, params, Floats{});
  const Codes codes{FlipToUnsigned(input.type), FlipToUnsigned(output.type)};
  return MakeLayer<ResizeBilinear<Codes>>(shape, params, codes);
}

}  // namespace kernsmith
