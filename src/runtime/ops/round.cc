// FLOOR, CEIL and ROUND.

#include "src/base/errors.h"
#include "src/configs/f32_round_config.h"
#include "src/runtime/node_context.h"

namespace kernsmith {
namespace {

class RoundStep final : public ElementwiseStep {
 public:
  RoundStep(const F32RoundKernel& kernel, size_t elements)
      : ElementwiseStep(1, elements, sizeof(float)), kernel_(kernel) {}

  void RunElements(size_t count, const void* input, const void* /*b*/,
                   void* output) const override {
    kernel_.run(count, static_cast<const float*>(input), static_cast<float*>(output));
  }
  const KernelInfo* kernel() const override { return &kernel_.info; }

 private:
  const F32RoundKernel& kernel_;
};

StepResult PrepareRounding(NodeContext& node, Rounding rounding) {
  KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(1));
  const DataType from = node.input(0).format.type, to = node.output().format.type;
  if (from != DataType::kFloat32 || to != DataType::kFloat32) {
    return Unsupported("it takes and gives float32, not ", node.input(0).declared_type, " and ",
                       node.output().declared_type);
  }
  KERNSMITH_RETURN_IF_ERROR(node.SetOutputShape(node.input(0).shape));
  return MakeStep<RoundStep>(SelectF32RoundKernel(rounding, node.choice()),
                             node.output().elements());
}

}  // namespace

StepResult PrepareFloor(NodeContext& node) { return PrepareRounding(node, Rounding::kDown); }
StepResult PrepareCeil(NodeContext& node) { return PrepareRounding(node, Rounding::kUp); }
StepResult PrepareRound(NodeContext& node) { return PrepareRounding(node, Rounding::kNearestEven); }

}  // namespace kernsmith
