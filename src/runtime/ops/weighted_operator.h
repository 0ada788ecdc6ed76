// What convolutions and fully connected layers share: everything but how shapes make images.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

#include "kernsmith/convolution.h"
#include "src/operators/convolution/problem.h"
#include "src/runtime/operator.h"

namespace kernsmith {

class WeightedOperator : public Operator {
 protected:
  static constexpr size_t kInput = 0, kWeights = 1, kBias = 2;
  // What to choose a tile for, if the input's shape gives no better idea.
  static constexpr size_t kTypicalSide = 32;

  explicit WeightedOperator(ConvolutionKind kind) { params_.kind = kind; }

  static ImageSize SizeOf(const Shape& shape) { return {shape[0], shape[1], shape[2]}; }

  // Call it after ExpectOperands.
  Status CheckOperands(CheckContext& node);

  // The parameters, but for the input channels and the groups.
  Result<ConvolutionParams> ParamsOf(const NodeView& node) const;

  size_t output_axis() const { return params_.kind == ConvolutionKind::kDepthwise ? 3 : 0; }

  ConvolutionParams params_;
  bool is_constant_ = true;  // Both the weights and the bias. If not, every run packs them.
};

// Calls pack(params), with a bias that is aligned as its type needs. A file's need not be.
template <class Pack>
auto WithAlignedBias(ConvolutionParams params, Pack pack) {
  std::vector<int64_t> bias;
  if (params.bias != nullptr && BiasType(params) == DataType::kInt64) {
    bias.resize(params.output_channels);
    std::memcpy(bias.data(), params.bias, bias.size() * sizeof(int64_t));
    params.bias = bias.data();
  }
  return pack(params);
}

// For weights that are computed: a step that packs inputs 1 and 2, plans, and runs. Unlike any
// other, it allocates as it runs.
template <class Pack, class Plan>
class RepackingStep final : public Step {
 public:
  RepackingStep(const ConvolutionParams& params, bool has_bias, double operations, Pack pack,
                Plan plan)
      : params_(params),
        scales_(params.weight_scales.begin(), params.weight_scales.end()),
        has_bias_(has_bias),
        operations_(operations),
        pack_(std::move(pack)),
        plan_(std::move(plan)) {}

  double operations() const override { return operations_; }

  Status Run(const StepArgs& args) const override {
    ConvolutionParams params = params_;
    params.weight_scales = scales_;
    params.weights = args.inputs[1];
    params.bias = has_bias_ ? args.inputs[2] : nullptr;
    KERNSMITH_ASSIGN_OR_RETURN(const auto weights, WithAlignedBias(params, pack_));
    KERNSMITH_ASSIGN_OR_RETURN(const auto step, plan_(weights));
    KERNSMITH_RETURN_IF_ERROR(args.scheduler.Reserve(step->scratch_bytes()));
    return step->Run(args);
  }

 private:
  ConvolutionParams params_;
  std::vector<float> scales_;
  bool has_bias_;
  double operations_;
  Pack pack_;
  Plan plan_;
};

// Each weight is used once for each of `pixels`.
template <class Pack, class Plan>
StepResult PlanRepacking(const NodeView& node, const ConvolutionParams& params, ImageSize pixels,
                         Pack pack, Plan plan) {
  const double operations = 2 * static_cast<double>(node.input(1).elements()) *
                            static_cast<double>(pixels.batch * pixels.height * pixels.width);
  return MakeStep<RepackingStep<Pack, Plan>>(params, node.has_input(2), operations, std::move(pack),
                                             std::move(plan));
}

}  // namespace kernsmith
