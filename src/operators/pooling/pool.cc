#include "src/operators/pooling/pool.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include "src/base/errors.h"
#include "src/base/quantization.h"
#include "src/base/sizes.h"
#include "src/configs/select.h"
#include "src/generated/pool.h"
#include "src/operators/base/rescales.h"
#include "src/operators/pooling/plain_pool.h"
#include "src/operators/pooling/pool_axis.h"

namespace kernsmith {
namespace {

constexpr size_t kMaxWindowOrStride = INT32_MAX;

// Up to this many cells, the 8-bit kernels' fixed point divides exactly.
constexpr size_t kMaxAveragedCodes = size_t{1} << 19;
// A plain sum of this many floats is off by at most 2^-14 of their magnitudes, and mostly far less.
constexpr size_t kMaxPlainlySummedFloats = 1024;

// Between these gains, the 8-bit kernels' shifts can rescale an average and keep it precise.
constexpr double kLeastKernelGain = 0x1p-10, kMostKernelGain = 0x1p10;

// Makes the kernel compute gain * (sum / cells - input_zero_point), with ties away from zero. With
// a gain of 1 the quotient has 21 fractional bits and is off by less than 1 in the last, never
// toward zero at a tie; any other quotient is at least 2^20 / cells of those units away from a tie.
void SetDivisor(size_t cells, int32_t input_zero_point, double gain, CodePoolParams& codes) {
  const int bits = static_cast<int>(std::bit_width(cells - 1));
  codes.bias = -input_zero_point * static_cast<int32_t>(cells);
  codes.left_shift = 22 - bits;
  codes.multiplier = static_cast<int32_t>(((uint64_t{1} << (30 + bits)) + cells - 1) / cells);
  codes.right_shift = 21;
  if (gain == 1) return;
  int exponent = 0;
  codes.multiplier = static_cast<int32_t>(codes.multiplier * std::frexp(gain, &exponent));
  codes.right_shift -= exponent;
}

struct PoolPlan {
  Shape shape;
  PoolAxis height;
  PoolAxis width;
  size_t element_bytes;
  PoolArgs args = {};
  const PoolKernel* kernel = nullptr;
  PlainPool plain = {};  // Does the work if there is no kernel.
};

class Pool final : public Step {
 public:
  explicit Pool(PoolPlan plan) : plan_(std::move(plan)) {
    const size_t channels = plan_.shape[3], width = plan_.width.input();
    plan_.args.channels = plan_.args.column_stride = channels;
    plan_.args.row_stride = width * channels;
    plan_.args.pixel_stride = std::min(plan_.width.stride(), width) * channels;
    plan_.args.places.row_step = plan_.width.window();
  }

  const KernelInfo* kernel() const override {
    return plan_.kernel != nullptr ? &plan_.kernel->info : nullptr;
  }

  double operations() const override {
    return static_cast<double>(output_rows() * plan_.width.output() * plan_.shape[3]) *
           static_cast<double>(plan_.height.longest_extent() * plan_.width.longest_extent());
  }

  Status Run(const StepArgs& args) const override {
    if (operations() == 0) return {};
    const Cost cost = CostOfBytes(2 * operations() * static_cast<double>(plan_.element_bytes));
    args.scheduler.Run(output_rows(), cost, [&](ItemRange rows, std::byte*) {
      for (size_t row = rows.begin; row < rows.end; ++row) RunRow(args, row);
    });
    return {};
  }

 private:
  size_t output_rows() const { return plan_.shape[0] * plan_.height.output(); }
  bool Does(PoolOperation operation) const {
    return plan_.kernel != nullptr && plan_.kernel->operation == operation;
  }

  // One call for the whole windows of an output row, and one for each clipped window.
  void RunRow(const StepArgs& operands, size_t row) const {
    const PoolAxis &height = plan_.height, &width = plan_.width;
    const PoolAxis::Extent rows = height.At(row % height.output());
    const size_t first_row = row / height.output() * height.input() + rows.first;
    const size_t pixel_bytes = plan_.args.channels * plan_.element_bytes;
    const bool places = Does(PoolOperation::kArgMaxFloats);
    PoolArgs args = plan_.args;
    for (size_t x = 0; x < width.output(); x += args.pixels) {
      const PoolAxis::Extent columns = width.At(x);
      const size_t cells = rows.count * columns.count, pixel = row * width.output() + x;
      const bool contiguous = columns.count == width.input() && !places;
      args.input = operands.input() + (first_row * width.input() + columns.first) * pixel_bytes;
      args.output = operands.output() + pixel * pixel_bytes;
      args.pixels = width.RunFrom(columns);
      args.rows = contiguous ? 1 : rows.count;
      args.columns = contiguous ? cells : columns.count;
      args.floats.scale = 1.0f / static_cast<float>(cells);
      if (places) {
        args.places.output = operands.output<float>(1) + pixel * args.channels;
        args.places.first = rows.clipped * width.window() + columns.clipped;
      } else if (Does(PoolOperation::kAverageCodes)) {
        SetDivisor(cells, plan_.plain.input_zero_point - FullRange(plan_.plain.input_type).min,
                   plan_.plain.gain, args.codes);
      }
      plan_.kernel != nullptr ? plan_.kernel->run(args) : plan_.plain.Run(args);
    }
  }

  PoolPlan plan_;
};

Result<PoolPlan> StartPlan(const Shape& shape, const PoolParams& params, DataType type) {
  KERNSMITH_RETURN_IF_ERROR(PoolOutputShape(shape, params).status());
  const FloatRange range = ActivationRange(params.activation);
  return PoolPlan{shape,
                  {shape[1], params.window_height, params.stride_height, params.padding},
                  {shape[2], params.window_width, params.stride_width, params.padding},
                  ElementSize(type),
                  {.floats = {.min = range.min, .max = range.max}}};
}

PlainPool DescribeCodes(bool average, const TensorFormat& input, const TensorFormat& output,
                        DataType declared_type, Activation activation, Requantization mode) {
  PlainPool pool = {average,           input.type, input.zero_point,
                    output.zero_point, 1,          FullRange(output.type)};
  if (output.scale != 0) pool.range = ActivationRange(activation, output);
  if (Rescales(input, output, mode)) {
    pool.gain = double{input.scale} / output.scale;
  } else {  // Code 0 of the declared type stands in for both zero points.
    pool.input_zero_point = Recode({declared_type}, input.type).zero_point;
    pool.output_zero_point = Recode({declared_type}, output.type).zero_point;
  }
  return pool;
}

StepResult PlanPool(bool average, const Shape& shape, const PoolParams& params,
                    const TensorFormat& input, const TensorFormat& output, DataType declared_type,
                    const KernelChoice& choice) {
  using enum PoolOperation;
  KERNSMITH_RETURN_IF_ERROR(CheckFormatsOfOneKind(input, output));
  KERNSMITH_ASSIGN_OR_RETURN(PoolPlan plan, StartPlan(shape, params, input.type));
  const size_t cells = plan.height.longest_extent() * plan.width.longest_extent();
  const auto use = [&](PoolOperation operation) {
    plan.kernel = &SelectOperation<PoolKernel>(operation, choice);
  };
  if (input.type == DataType::kFloat32) {
    use(!average                          ? kMaxFloats
        : cells > kMaxPlainlySummedFloats ? kAverageManyFloats
                                          : kAverageFloats);
    return MakeStep<Pool>(std::move(plan));
  }

  if (output.scale == 0 && params.activation != Activation::kNone) {
    return InvalidArgument("it has an activation, but its output scale is 0");
  }
  plan.plain = DescribeCodes(average, input, output, declared_type, params.activation,
                             choice.requantization);
  const auto [min, max] = plan.plain.range;
  const bool raw = !Rescales(input, output, choice.requantization);
  if (input.type == DataType::kInt16) {
    plan.args.shorts = {static_cast<int16_t>(min), static_cast<int16_t>(max)};
    if (raw && !average) use(kMaxShorts);
    if (raw && average && cells <= kMaxAveragedShorts) use(kAverageShorts);
  } else {
    const uint8_t flip = FlipToUnsigned(output.type);
    plan.args.codes = {.input_flip = FlipToUnsigned(input.type),
                       .output_flip = flip,
                       .min = static_cast<uint8_t>(min + flip),
                       .max = static_cast<uint8_t>(max + flip),
                       .zero_point = plan.plain.output_zero_point + flip};
    const bool gain_fits =
        plan.plain.gain >= kLeastKernelGain && plan.plain.gain <= kMostKernelGain;
    if (raw && !average) use(kMaxCodes);
    if (gain_fits && average && cells <= kMaxAveragedCodes) use(kAverageCodes);
  }
  return MakeStep<Pool>(std::move(plan));
}

}  // namespace

Result<Shape> PoolOutputShape(const Shape& shape, const PoolParams& params) {
  if (shape.size() != 4) return InvalidArgument("input shape ", shape, " is not NHWC");
  for (const size_t size :
       {params.window_height, params.window_width, params.stride_height, params.stride_width}) {
    if (size == 0 || size > kMaxWindowOrStride) {
      return InvalidArgument("a window size or stride is ", size, "; it must be from 1 to ",
                             kMaxWindowOrStride);
    }
  }
  if (params.padding == Padding::kValid &&
      (params.window_height > shape[1] || params.window_width > shape[2])) {
    return InvalidArgument("the ", params.window_height, "x", params.window_width,
                           " window does not fit in input shape ", shape);
  }
  const PoolAxis height(shape[1], params.window_height, params.stride_height, params.padding);
  const PoolAxis width(shape[2], params.window_width, params.stride_width, params.padding);
  return Shape{shape[0], height.output(), width.output(), shape[3]};
}

StepResult PlanAveragePool(const Shape& shape, const PoolParams& params, const TensorFormat& input,
                           const TensorFormat& output, DataType declared_type,
                           const KernelChoice& choice) {
  return PlanPool(/*average=*/true, shape, params, input, output, declared_type, choice);
}

StepResult PlanMaxPool(const Shape& shape, const PoolParams& params, const TensorFormat& input,
                       const TensorFormat& output, const KernelChoice& choice) {
  return PlanPool(/*average=*/false, shape, params, input, output, input.type, choice);
}

StepResult PlanArgMaxPool(const Shape& shape, const PoolParams& params,
                          const KernelChoice& choice) {
  KERNSMITH_ASSIGN_OR_RETURN(PoolPlan plan, StartPlan(shape, params, DataType::kFloat32));
  if (SaturatingProduct({params.window_height, params.window_width}) > kMaxPlaces) {
    return Unsupported("its window has more than ", kMaxPlaces,
                       " cells, which floats cannot count");
  }
  plan.kernel = &SelectOperation<PoolKernel>(PoolOperation::kArgMaxFloats, choice);
  return MakeStep<Pool>(std::move(plan));
}

}  // namespace kernsmith
