#include "src/operators/reduce/norm.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include "src/base/errors.h"
#include "src/base/sizes.h"
#include "src/configs/select.h"
#include "src/generated/f32_norm.h"
#include "src/kernels/requantize/fixed_point.h"
#include "src/operators/reduce/codes.h"
#include "src/operators/reduce/row_step.h"

namespace kernsmith {
namespace {

class Norm final : public Step {
 public:
  Norm(AxisView view, const NormParams& params, bool scales, bool shifts,
       const KernelChoice& choice)
      : view_(view),
        params_(params),
        scales_(scales),
        shifts_(shifts),
        kernel_(*SelectKernel<F32NormKernel>(choice, [&](const F32NormKernel& kernel) {
          return (kernel.direction == ReduceDirection::kEachRow) == (view.inner == 1);
        })) {}

  const KernelInfo* kernel() const override { return &kernel_.info; }
  bool MayOverwrite(size_t input) const override { return input == 0; }

  Status Run(const StepArgs& args) const override {
    const size_t slab = view_.size * view_.inner;
    if (slab == 0) return {};
    const auto run = [&](size_t start, size_t rows, size_t first_column, size_t columns,
                         size_t stride) {
      start += first_column;
      kernel_.run({args.input<float>() + start, args.output<float>() + start, rows, columns, stride,
                   scales_ ? args.input<float>(1) + first_column : nullptr,
                   shifts_ ? args.input<float>(2) + first_column : nullptr, params_});
    };
    constexpr size_t kGrain = 32;
    const size_t grains = DivideRoundUp(view_.inner, kGrain);
    const Cost cost = 0.3 * static_cast<double>(view_.outer * slab);
    args.scheduler.Run(view_.outer * grains, cost, [&](ItemRange range, std::byte* /*scratch*/) {
      if (view_.inner == 1) return run(range.begin * slab, range.size(), 0, slab, slab);
      for (size_t item = range.begin; item < range.end; ++item) {
        const size_t first = item % grains * kGrain;
        run(item / grains * slab, view_.size, first, std::min(kGrain, view_.inner - first),
            view_.inner);
      }
    });
    return {};
  }

 private:
  AxisView view_;
  NormParams params_;
  bool scales_;
  bool shifts_;
  const F32NormKernel& kernel_;
};

// 1 / sqrt(value) as TensorFlow Lite's reference has it: five steps of Newton's method from 1, with
// 28 fractional bits, after scaling the value by a power of 4 into [2^27, 2^29).
FixedPoint TfliteInverseSqrt(int32_t value) {
  if (value <= 1) return {INT32_MAX, 0};
  const int pairs = (static_cast<int>(std::bit_width(static_cast<uint32_t>(value))) - 28) >> 1;
  const int32_t scaled = pairs > 0 ? value >> (2 * pairs) : value << (-2 * pairs);
  const int32_t half = RoundedShiftRight(scaled >> 1, 1);
  int32_t x = 1 << 28;
  for (int step = 0; step < 5; ++step) {
    const int32_t cube = SaturatingShiftLeft(RoundedHighProduct(RoundedHighProduct(x, x), x), 6);
    x = SaturatingShiftLeft(RoundedHighProduct(3 << 27, x) - RoundedHighProduct(half, cube), 3);
  }
  constexpr int32_t kSqrtOfHalf = 1518500250;
  const int exponent = -11 - pairs;
  return {RoundedHighProduct(x, kSqrtOfHalf) << std::max(exponent, 0), std::min(exponent, 0)};
}

template <class Code>
class CodeL2Normalization final : public RowStep {
 public:
  CodeL2Normalization(const Shape& shape, const TensorFormat& input, const TensorFormat& output,
                      const KernelChoice& choice)
      : RowStep(shape, input.type, output.type, /*element_cost=*/2),
        input_(input),
        output_(output),
        copies_tflite_(choice.requantization == Requantization::kTflite &&
                       output.scale == 1.0f / 128) {}

 private:
  void RunRows(const void* input, void* output, size_t rows) const override {
    for (size_t row = 0; row < rows; ++row) {
      RunRow(static_cast<const Code*>(input) + row * columns(),
             static_cast<Code*>(output) + row * columns(), columns());
    }
  }

  void RunRow(const Code* input, Code* output, size_t size) const {
    const TensorFormat format = output_;
    const int32_t zero_point = input_.zero_point;
    int64_t squares = 0;
    for (size_t i = 0; i < size; ++i) {
      const int32_t square = (input[i] - zero_point) * (input[i] - zero_point);
      squares += square;
    }
    if (copies_tflite_) {
      const FixedPoint factor = TfliteInverseSqrt(static_cast<int32_t>(squares));
      // The reference applies the 128 to uint8 codes first, and folds it into the shift for int8.
      const int early_bits = input_.type == DataType::kUint8 ? 7 : 0;
      for (size_t i = 0; i < size; ++i) {
        const int32_t steps =
            ApplyFixedPoint((input[i] - zero_point) * (1 << early_bits),
                            {factor.multiplier, factor.exponent + 7 - early_bits});
        output[i] = static_cast<Code>(CodeAt(steps, format));
      }
      return;
    }
    const double length = std::sqrt(static_cast<double>(squares));
    const double factor = squares == 0 || input_.scale == 0 ? 0 : 1 / (length * format.scale);
    for (size_t i = 0; i < size; ++i) {
      output[i] = static_cast<Code>(CodeAt((input[i] - zero_point) * factor, format));
    }
  }

  TensorFormat input_;
  TensorFormat output_;
  bool copies_tflite_;
};

}  // namespace

Result<AxisView> ViewOfNorm(const Shape& shape, std::span<const size_t> axes) {
  AxisView view = {1, 1, 1};
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (std::ranges::count(axes, axis) == 0) {
      (view.size == 1 ? view.outer : view.inner) *= shape[axis];
    } else if (view.inner == 1 || shape[axis] == 1) {
      view.size *= shape[axis];
    } else {
      return Unsupported("the axes to normalize are not neighbours in ", shape);
    }
  }
  // With groups of one element, the last axis is the one to keep apart.
  if (view.size == 1 && !shape.empty() && shape.back() > 1) {
    view = {view.outer / shape.back(), 1, shape.back()};
  }
  return view;
}

Status CheckNormWeights(const Shape& shape, std::span<const size_t> axes, const Shape& weights) {
  KERNSMITH_ASSIGN_OR_RETURN(const AxisView view, ViewOfNorm(shape, axes));
  const auto first = std::ranges::find_if(weights, [](size_t size) { return size != 1; });
  if (weights.size() <= shape.size() &&
      std::equal(first, weights.end(), shape.end() - (weights.end() - first)) &&
      SaturatingProduct(weights) == (view.inner == 1 ? view.size : view.inner)) {
    return {};
  }
  return InvalidArgument("a scale or shift of shape ", weights, " does not suit ", shape);
}

StepResult PlanNorm(AxisView view, const NormParams& params, bool scales, bool shifts,
                    const KernelChoice& choice) {
  return MakeStep<Norm>(view, params, scales, shifts, choice);
}

Status CheckL2Normalization(const TensorFormat& input, const TensorFormat& output) {
  if (input.type != output.type) {
    return Unsupported("input is ", input.type, " but output is ", output.type);
  }
  return CheckFloatsOrCodes(input, output);
}

StepResult PlanL2Normalization(const Shape& shape, const TensorFormat& input,
                               const TensorFormat& output, const KernelChoice& choice) {
  KERNSMITH_RETURN_IF_ERROR(CheckL2Normalization(input, output));
  if (shape.empty()) return InvalidArgument("the input is a scalar; it needs an axis");
  if (input.type == DataType::kInt8) {
    return MakeStep<CodeL2Normalization<int8_t>>(shape, input, output, choice);
  }
  if (input.type == DataType::kUint8) {
    return MakeStep<CodeL2Normalization<uint8_t>>(shape, input, output, choice);
  }
  return PlanNorm(ViewFromAxis(shape, shape.size() - 1), {.divisor = 1, .smallest_norm = 1e-6f},
                  /*scales=*/false, /*shifts=*/false, choice);
}

}  // namespace kernsmith
