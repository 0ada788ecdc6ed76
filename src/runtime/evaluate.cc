#include "src/runtime/evaluate.h"

#include <algorithm>

#include "src/base/sizes.h"
#include "src/runtime/operator.h"

namespace kernsmith {
namespace {

constexpr size_t kShortElements = 1024;
// Of the limit on bytes. Slow operations take a nanosecond each.
constexpr double kOperationsPerByte = 2;

}  // namespace

bool CanEvaluate(const std::vector<Tensor>& tensors, const Node& node) {
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    const bool reads_values = node.uses[i] == InputUse::kRun || node.uses[i] == InputUse::kPlan;
    if (node.inputs[i] != kNoTensor && reads_values && tensors[node.inputs[i]].data == nullptr) {
      return false;
    }
  }
  return !HasEffects(tensors, node);
}

bool IsShort(const std::vector<Tensor>& tensors, const Node& node) {
  return std::ranges::all_of(node.outputs,
                             [&](TensorId id) { return tensors[id].elements() <= kShortElements; });
}

Evaluator::Evaluator(const KernelChoice& choice, size_t max_bytes)
    : choice_(choice), max_bytes_(max_bytes) {}

Result<std::vector<Buffer>> Evaluator::Evaluate(std::vector<Tensor>& tensors, const Node& node) {
  const size_t before = bytes_;
  for (const TensorId id : node.outputs) bytes_ = SaturatingSum(bytes_, tensors[id].bytes());
  if (bytes_ > max_bytes_) {
    return Unsupported("the computed constants are past the limit of ", max_bytes_, " bytes");
  }
  std::vector<Buffer> buffers;
  std::vector<void*> outputs;
  for (const TensorId id : node.outputs) {
    KERNSMITH_ASSIGN_OR_RETURN(buffers.emplace_back(), Buffer::Allocate(tensors[id].bytes()));
    outputs.push_back(buffers.back().data());
  }

  if (bytes_ > before) {
    KERNSMITH_ASSIGN_OR_RETURN(const auto step,
                               node.implementation->Plan(KernelContext(tensors, node, choice_)));
    std::vector<const void*> inputs(node.inputs.size());
    operations_ += step->operations();
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (node.inputs[i] == kNoTensor || node.uses[i] != InputUse::kRun) continue;
      inputs[i] = tensors[node.inputs[i]].data;
      operations_ += static_cast<double>(tensors[node.inputs[i]].elements());
    }
    const double most = kOperationsPerByte * static_cast<double>(max_bytes_);
    if (operations_ > most || step->scratch_bytes() > max_bytes_) {
      return Unsupported("computing the constants is past the limit of ", most, " operations");
    }
    Scheduler this_thread(nullptr);
    KERNSMITH_RETURN_IF_ERROR(this_thread.Reserve(step->scratch_bytes()));
    KERNSMITH_RETURN_IF_ERROR(step->Run({inputs.data(), outputs.data(), this_thread}));
  }
  for (size_t i = 0; i < outputs.size(); ++i) tensors[node.outputs[i]].data = outputs[i];
  return buffers;
}

}  // namespace kernsmith
