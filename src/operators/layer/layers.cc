#include "kernsmith/layers.h"

#include <cstdint>
#include <utility>

#include "src/base/errors.h"
#include "src/base/sizes.h"
#include "src/configs/kernel_choice.h"
#include "src/generated/pool.h"
#include "src/generated/unary.h"
#include "src/generated/x8_flip.h"
#include "src/operators/layer/planned_layer.h"
#include "src/operators/pooling/mean.h"
#include "src/operators/pooling/pool.h"
#include "src/operators/unary/pointwise.h"
#include "src/operators/unary/softmax.h"

namespace kernsmith {

template <class Plan>
Result<Layer> Layer::Create(const Shape& shape, const KernelOptions& options, Plan plan) {
  return CatchOutOfMemory([&]() -> Result<Layer> {
    if (SaturatingProduct(shape) > PTRDIFF_MAX / sizeof(float)) {
      return InvalidArgument("shape ", shape, " has more elements than memory can hold");
    }
    const KernelList families[] = {ShippedPoolKernels(), ShippedUnaryKernels(),
                                   ShippedX8FlipKernels()};
    KERNSMITH_ASSIGN_OR_RETURN(const KernelChoice choice, ResolveChoice(options, families));
    KERNSMITH_ASSIGN_OR_RETURN(auto planned, plan(choice));
    if (choice.forced != nullptr && planned->kernel() != choice.forced) {
      return InvalidArgument("kernel ", choice.forced->name, " cannot do this layer");
    }
    return Layer(std::move(planned));
  });
}

Result<Layer> Layer::AveragePool(const Shape& shape, const TensorFormat& format,
                                 const PoolParams& params, const KernelOptions& options) {
  return Create(shape, options, [&](const KernelChoice& choice) {
    return PlanAveragePool(shape, params, format, format, format.type, choice);
  });
}

Result<Layer> Layer::Mean(const Shape& shape, std::span<const size_t> axes,
                          const TensorFormat& input, const TensorFormat& output,
                          const KernelOptions& options) {
  return Create(shape, options, [&](const KernelChoice& choice) {
    return PlanMean(shape, axes, /*keep_axes=*/true, input, output, choice);
  });
}

Result<Layer> Layer::Softmax(const Shape& shape, const TensorFormat& input, float beta,
                             const KernelOptions& options) {
  return Create(shape, options, [&](const KernelChoice& choice) {
    return PlanSoftmax(shape, beta, input, SoftmaxOutputFormat(input.type), choice);
  });
}

Result<Layer> Layer::Quantize(const Shape& shape, const TensorFormat& input,
                              const TensorFormat& output, const KernelOptions& options) {
  return Create(shape, options, [&](const KernelChoice& choice) {
    return PlanPointwise(shape, Pointwise::Convert(input, output, Activation::kNone, choice));
  });
}

Layer::Layer(std::unique_ptr<const PlannedLayer> planned) : planned_(std::move(planned)) {}
Layer::Layer(Layer&&) noexcept = default;
Layer& Layer::operator=(Layer&&) noexcept = default;
Layer::~Layer() = default;

const Shape& Layer::output_shape() const { return planned_->output_shape(); }

void Layer::Run(const void* input, void* output) const { planned_->Run(input, output); }

}  // namespace kernsmith
