// Bilinear resizing: cuts the output into tiles, and works out their taps for a kernel.

#include <algorithm>
#include <cstdint>

#include "src/base/errors.h"
#include "src/base/quantization.h"
#include "src/base/sizes.h"
#include "src/configs/select.h"
#include "src/generated/resize.h"
#include "src/operators/base/rescales.h"
#include "src/operators/resize/plain_bilinear.h"
#include "src/operators/resize/resize.h"
#include "src/operators/resize/resize_axis.h"

namespace kernsmith {
namespace {

// A tile's taps fit on the stack.
constexpr size_t kTileRows = 128, kTileColumns = 256;

// Along axes up to this long, float positions move an 8-bit result by less than a quarter of a
// code.
constexpr size_t kLongestFloatAxis = 2048;

// The kernels' floats hold a result to a small part of a code while it has fewer bits than this.
constexpr double kLargestKernelResult = 0x1p18;

struct BilinearPlan {
  ResizeArgs args = {};
  Positions positions = Positions::kDouble;
  const ResizeKernel* kernel = nullptr;
  PlainBilinear plain = {};  // Does the work if there is no kernel.
};

class ResizeBilinear final : public Step {
 public:
  ResizeBilinear(const Shape& shape, const ResizeParams& params, size_t element_bytes,
                 const BilinearPlan& plan)
      : images_(shape[0]),
        height_(params.height),
        width_(params.width),
        channels_(shape[3]),
        image_size_(shape[1] * shape[2] * channels_),
        element_bytes_(element_bytes),
        rows_(shape[1], height_, shape[2] * channels_, params, plan.positions),
        columns_(shape[2], width_, channels_, params, plan.positions),
        plan_(plan) {}

  const KernelInfo* kernel() const override {
    return plan_.kernel != nullptr ? &plan_.kernel->info : nullptr;
  }

  Status Run(const StepArgs& args) const override {
    if (channels_ == 0) return {};
    const size_t rows = images_ * height_;
    const Cost cost = CostOfBytes(sizeof(float) * static_cast<double>(rows * width_ * channels_));
    // A strip has all the channels of several columns, or else some channels of one.
    const size_t most = std::clamp<size_t>(kMaxResizeTileRow / channels_, 1, kTileColumns);
    const size_t strip = DivideRoundUp(width_, DivideRoundUp(width_, most));
    args.scheduler.Run(rows, cost, [&](ItemRange own, std::byte*) {
      for (size_t x = 0; x < width_; x += strip) {
        for (size_t c = 0; c < channels_; c += kMaxResizeTileRow) {
          RunStrip(args, own, {x, std::min(x + strip, width_)},
                   {c, std::min(c + kMaxResizeTileRow, channels_)});
        }
      }
    });
    return {};
  }

 private:
  void RunStrip(const StepArgs& operands, ItemRange rows, ItemRange columns,
                ItemRange channels) const {
    ResizeTap row_taps[kTileRows], column_taps[kTileColumns];
    for (size_t i = 0; i < columns.size(); ++i) column_taps[i] = columns_.Tap(columns.begin + i);
    ResizeArgs args = plan_.args;
    args.output_stride = width_ * channels_;
    args.rows = row_taps;
    args.columns = column_taps;
    args.column_count = columns.size();
    args.channels = channels.size();
    for (size_t row = rows.begin; row < rows.end; row += args.row_count) {
      const size_t y = row % height_, first_input = row / height_ * image_size_ + channels.begin;
      const size_t first_output = (row * width_ + columns.begin) * channels_ + channels.begin;
      args.input = operands.input() + first_input * element_bytes_;
      args.input_size = images_ * image_size_ - first_input;
      args.output = operands.output() + first_output * element_bytes_;
      args.row_count = std::min({kTileRows, height_ - y, rows.end - row});
      for (size_t i = 0; i < args.row_count; ++i) row_taps[i] = rows_.Tap(y + i);
      plan_.kernel != nullptr ? plan_.kernel->run(args) : plan_.plain.Run(args);
    }
  }

  size_t images_;
  size_t height_;
  size_t width_;
  size_t channels_;
  size_t image_size_;
  size_t element_bytes_;
  ResizeAxis rows_;
  ResizeAxis columns_;
  BilinearPlan plan_;
};

BilinearPlan PlanCodes(const Shape& shape, const TensorFormat& input, const TensorFormat& output,
                       DataType declared_type, const KernelChoice& choice) {
  using Formula = PlainBilinear::Formula;
  BilinearPlan plan = {.plain = {Formula::kDouble, input, output}};
  const bool shorts = input.type == DataType::kInt16;
  ResizeArgs& args = plan.args;
  args.input_flip = FlipToUnsigned(input.type);
  args.output_flip = FlipToUnsigned(output.type);
  if (choice.requantization == Requantization::kTflite) {
    const bool floats = declared_type == DataType::kUint8;
    plan.positions = floats ? Positions::kTfliteFloat : Positions::kTfliteFixed;
    plan.plain.formula = floats ? Formula::kTfliteFloat : Formula::kTfliteFixed;
    return plan;
  }

  double gain = 1, offset = shorts ? 0 : 0.5;  // The 8-bit kernels round down.
  if (Rescales(input, output, choice.requantization)) {
    gain = double{input.scale} / output.scale;
    offset += output.zero_point + args.output_flip - gain * (input.zero_point + args.input_flip);
    if (gain * (shorts ? 65536 : 256) > kLargestKernelResult) return plan;
  } else if (!shorts && std::max(shape[1], shape[2]) <= kLongestFloatAxis) {
    plan.positions = Positions::kFloat;  // As TensorFlow has them, so that fewer codes differ.
  }
  args.gain = static_cast<float>(gain);
  args.offset = static_cast<float>(offset);
  plan.kernel = &SelectOperation<ResizeKernel>(
      shorts ? ResizeOperation::kShorts : ResizeOperation::kBytes, choice);
  return plan;
}

BilinearPlan PlanFloats(const KernelChoice& choice) {
  const bool tflite = choice.requantization == Requantization::kTflite;
  return {.args = {.gain = 1},
          .positions = tflite ? Positions::kFloat : Positions::kDouble,
          .kernel = &SelectOperation<ResizeKernel>(ResizeOperation::kFloats, choice)};
}

}  // namespace

StepResult PlanResizeBilinear(const Shape& shape, const ResizeParams& params,
                              const TensorFormat& input, const TensorFormat& output,
                              DataType declared_type, const KernelChoice& choice) {
  KERNSMITH_RETURN_IF_ERROR(CheckFormatsOfOneKind(input, output));
  KERNSMITH_RETURN_IF_ERROR(ResizedShape(shape, params).status());
  return MakeStep<ResizeBilinear>(shape, params, ElementSize(input.type),
                                  input.type == DataType::kFloat32
                                      ? PlanFloats(choice)
                                      : PlanCodes(shape, input, output, declared_type, choice));
}

}  // namespace kernsmith
