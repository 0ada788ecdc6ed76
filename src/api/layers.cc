#include "kernsmith/layers.h"

#include <cstdint>
#include <tuple>
#include <utility>

#include "src/base/errors.h"
#include "src/base/sizes.h"
#include "src/configs/kernel_choice.h"
#include "src/operators/base/step.h"
#include "src/operators/elementwise/convert.h"
#include "src/operators/pooling/pool.h"
#include "src/operators/reduce/reduction.h"
#include "src/operators/reduce/softmax.h"

namespace kernsmith {

// Any number of threads share a Layer, so its step can have no scratch.
struct Layer::State {
  std::unique_ptr<const Step> step;
  Shape output_shape;

  template <class Infer, class Plan>
  static Result<Layer> Create(const Shape& shape, const KernelOptions& options, Infer infer,
                              Plan plan) {
    return GuardCall([&]() -> Result<Layer> {
      if (SaturatingProduct(shape) > PTRDIFF_MAX / sizeof(float)) {
        return InvalidArgument("shape ", shape, " has more elements than memory can hold");
      }
      KERNSMITH_ASSIGN_OR_RETURN(const KernelChoice choice,
                                 ResolveChoice(options, ShippedKernels()));
      KERNSMITH_ASSIGN_OR_RETURN(Shape output_shape, Result<Shape>(infer()));
      KERNSMITH_ASSIGN_OR_RETURN(auto step, plan(choice));
      if (choice.forced != nullptr && step->kernel() != choice.forced) {
        return InvalidArgument("kernel ", choice.forced->name, " cannot do this layer");
      }
      if (step->scratch_bytes() > 0) return Unsupported("this layer needs scratch memory");
      return Layer(std::make_unique<State>(State{std::move(step), std::move(output_shape)}));
    });
  }
};

Result<Layer> Layer::AveragePool(const Shape& shape, const TensorFormat& format,
                                 const PoolParams& params, const KernelOptions& options) {
  return State::Create(
      shape, options, [&] { return PoolOutputShape(shape, params); },
      [&](const KernelChoice& choice) {
        return PlanAveragePool(shape, params, format, format, format.type, choice);
      });
}

Result<Layer> Layer::Mean(const Shape& shape, std::span<const size_t> axes,
                          const TensorFormat& input, const TensorFormat& output,
                          const KernelOptions& options) {
  return State::Create(
      shape, options, [&] { return ReducedShape(shape, axes, /*keep_axes=*/true); },
      [&](const KernelChoice& choice) {
        return PlanReduction(Reduction::kMean, shape, axes, input, output, choice);
      });
}

Result<Layer> Layer::Softmax(const Shape& shape, const TensorFormat& input, float beta,
                             const KernelOptions& options) {
  return State::Create(
      shape, options, [&] { return shape; },
      [&](const KernelChoice& choice) {
        return PlanSoftmax(shape, beta, input, SoftmaxOutputFormat(input.type), choice);
      });
}

Result<Layer> Layer::Quantize(const Shape& shape, const TensorFormat& input,
                              const TensorFormat& output, const KernelOptions& options) {
  return State::Create(
      shape, options, [&] { return shape; },
      [&](const KernelChoice& choice) -> StepResult {
        return PlanConversion(SaturatingProduct(shape), input, output, choice);
      });
}

Layer::Layer(std::unique_ptr<const State> state) : state_(std::move(state)) {}
Layer::Layer(Layer&&) noexcept = default;
Layer& Layer::operator=(Layer&&) noexcept = default;
Layer::~Layer() = default;

const Shape& Layer::output_shape() const { return state_->output_shape; }

void Layer::Run(const void* input, void* output) const {
  const DefaultFloatEnvironment environment;
  Scheduler this_thread(nullptr);
  std::ignore = state_->step->Run({&input, &output, this_thread});  // It takes every value.
}

}  // namespace kernsmith
