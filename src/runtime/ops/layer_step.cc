#include "src/runtime/ops/layer_step.h"

#include <algorithm>
#include <utility>

#include "src/base/errors.h"
#include "src/base/parallel.h"

namespace kernsmith {
namespace {

// Less than this, in bytes moved or in operations, takes about as long as handing it to a thread.
constexpr double kMinWorkPerShare = 64 << 10;

class LayersStep final : public Step {
 public:
  LayersStep(std::vector<WiredLayer> layers, double bytes)
      : layers_(std::move(layers)),
        max_shares_(static_cast<size_t>(std::clamp(std::max(bytes, operations()) / kMinWorkPerShare,
                                                   1.0, double{INT32_MAX}))) {}

  const KernelInfo* kernel() const override { return layers_.front().layer->kernel(); }
  double operations() const override { return layers_.front().layer->operations(); }

  void Run(const StepArgs& args) const override {
    const size_t shares = std::min(max_shares_, WorkerCount(args.executor));
    ParallelFor(args.executor, shares, [&](size_t share, size_t /*worker*/) {
      for (const WiredLayer& wired : layers_) {
        wired.layer->RunShare(args.inputs[wired.input], args.outputs[wired.output],
                              {share, shares});
      }
    });
  }

 private:
  std::vector<WiredLayer> layers_;
  size_t max_shares_;
};

class PointwiseStep final : public ElementwiseStep {
 public:
  PointwiseStep(const Tensor& input, const Pointwise& function)
      : ElementwiseStep(1, input.elements(), ElementSize(input.format.type)), function_(function) {}

  const KernelInfo* kernel() const override { return function_.kernel(); }

  void RunElements(size_t count, const void* a, const void* /*b*/, void* output) const override {
    function_.Run(a, output, count);
  }

 private:
  Pointwise function_;
};

}  // namespace

StepResult MakeLayersStep(const NodeContext& node, std::vector<WiredLayer> layers) {
  double bytes = 0;
  for (size_t i = 0; i < node.input_count(); ++i)
    bytes += static_cast<double>(node.input(i).bytes());
  for (size_t i = 0; i < node.output_count(); ++i)
    bytes += static_cast<double>(node.output(i).bytes());
  return MakeStep<LayersStep>(std::move(layers), bytes);
}

StepResult MakeLayerStep(NodeContext& node, LayerResult layer) {
  if (!layer.ok()) return layer.status();
  KERNSMITH_RETURN_IF_ERROR(node.SetOutputShape((*layer)->output_shape()));
  std::vector<WiredLayer> layers(1);
  layers[0].layer = *std::move(layer);
  return MakeLayersStep(node, std::move(layers));
}

StepResult MakePointwiseStep(NodeContext& node, const Result<Pointwise>& function) {
  if (!function.ok()) return function.status();
  const Tensor& input = node.input(0);
  if (ElementSize(input.format.type) != ElementSize(node.output().format.type)) {
    return MakeLayerStep(node, PlanPointwise(input.shape, function));
  }
  KERNSMITH_RETURN_IF_ERROR(node.SetOutputShape(input.shape));
  if (function->kernel() == nullptr) return MakeCopyStep(input.bytes());
  return MakeStep<PointwiseStep>(input, *function);
}

Status ExpectLayerOperands(const NodeContext& node, size_t inputs) {
  KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(inputs));
  return ExpectData(node.input(0));
}

Status ExpectData(const Tensor& input) {
  if (input.elements() == 0) return Unsupported("its input of shape ", input.shape, " is empty");
  return ExpectOneScale(input);
}

Status ExpectOneScale(const Tensor& input) {
  if (input.channel_scales.size() > 1) return Unsupported("its input has a scale for each channel");
  return {};
}

Status ExpectSameType(const Tensor& input, const Tensor& output) {
  if (input.format.type == output.format.type) return {};
  return InvalidArgument("it cannot turn ", input.declared_type, " into ", output.declared_type);
}

Result<std::vector<size_t>> TakeAxes(NodeContext& node, size_t i, const Tensor& data) {
  KERNSMITH_ASSIGN_OR_RETURN(const std::vector<int64_t> listed, node.TakeIntegers(i, "axes"));
  std::vector<size_t> axes(listed.size());
  for (size_t k = 0; k < axes.size(); ++k) {
    KERNSMITH_ASSIGN_OR_RETURN(axes[k], ResolveAxis(listed[k], data.shape.size()));
  }
  return axes;
}

Result<size_t> TakeAxis(NodeContext& node, size_t i, const Tensor& data) {
  KERNSMITH_ASSIGN_OR_RETURN(const std::vector<size_t> axes, TakeAxes(node, i, data));
  if (axes.size() != 1) return InvalidArgument("it takes one axis, not ", axes.size());
  return axes[0];
}

}  // namespace kernsmith
