#include "src/runtime/prepare.h"

#include <algorithm>
#include <cstring>
#include <unordered_map>
#include <utility>

#include "src/base/errors.h"
#include "src/base/load_balancer.h"
#include "src/base/sizes.h"
#include "src/runtime/limits.h"
#include "src/runtime/node_context.h"

namespace kernsmith {
namespace {

constexpr PrepareFunction* kPrepare[] = {
#define OPERATOR(name, ...) Prepare##name,
#include "src/runtime/ops/operators.inc"
#undef OPERATOR
};

std::string Signature(const Graph& graph, const Node& node) {
  std::string text = OpName(node.op);
  for (const TensorId id : std::span(node.inputs).first(std::min<size_t>(node.inputs.size(), 2))) {
    if (id == kNoTensor) continue;
    text += Concat(" ", graph.tensors[id].declared_type, graph.tensors[id].shape);
  }
  const NodeOptions& options = node.options;
  if (options.stride_height > 1 || options.stride_width > 1) {
    text += Concat(" stride ", options.stride_height, "x", options.stride_width);
  }
  if (options.dilation_height > 1 || options.dilation_width > 1) {
    text += Concat(" dilation ", options.dilation_height, "x", options.dilation_width);
  }
  return text;
}

class Preparer {
 public:
  Preparer(Graph& graph, const KernelChoice& choice, const LayerKernels& tuned, BatchChange batch)
      : graph_(graph),
        choice_(choice),
        tuned_(tuned),
        batch_(batch),
        uses_left_(CountUses(graph)),
        kept_(graph.tensors.size()) {}

  Result<Schedule> Run() && {
    for (const Node& node : graph_.nodes) {
      if (const Status status = Add(node); !status.ok()) {
        return WithContext(status, DescribeNode(node));
      }
      // Float copies of f16 weights would otherwise pile up beside their packed forms.
      for (const TensorId id : node.inputs) {
        if (id != kNoTensor && --uses_left_[id] == 0) folded_.erase(id);
      }
    }
    for (const TensorId id : graph_.outputs) KERNSMITH_RETURN_IF_ERROR(Keep(id));
    return std::move(schedule_);
  }

 private:
  Result<ScheduledStep> Prepare(const Node& node, const KernelChoice& choice) {
    NodeContext context(graph_, node, choice, batch_);
    ScheduledStep scheduled = {.inputs = node.inputs, .outputs = node.outputs};
    KERNSMITH_ASSIGN_OR_RETURN(scheduled.step, kPrepare[static_cast<size_t>(node.op)](context));
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      if (context.is_taken(i)) scheduled.inputs[i] = kNoTensor;
    }
    return scheduled;
  }

  // A tuned kernel may not take this layer's weights; the default then serves.
  Result<ScheduledStep> PrepareTuned(const Node& node, const std::string& signature) {
    if (const auto entry = tuned_.find(signature); entry != tuned_.end() && !choice_.forced) {
      KernelChoice choice = choice_;
      choice.forced = entry->second;
      if (Result<ScheduledStep> scheduled = Prepare(node, choice); scheduled.ok()) return scheduled;
    }
    return Prepare(node, choice_);
  }

  Status Add(const Node& node) {
    std::string signature = Signature(graph_, node);
    KERNSMITH_ASSIGN_OR_RETURN(ScheduledStep scheduled, PrepareTuned(node, signature));
    if (std::ranges::all_of(scheduled.inputs, [&](TensorId id) {
          return id == kNoTensor || graph_.tensors[id].data != nullptr;
        })) {
      return Fold(scheduled);
    }
    for (const TensorId id : scheduled.inputs) {
      if (id != kNoTensor) KERNSMITH_RETURN_IF_ERROR(Keep(id));
    }
    const Tensor& output = graph_.tensors[node.outputs[0]];
    const double operations = scheduled.step->operations();
    scheduled.first_layer = schedule_.layers.size();
    scheduled.layer_count = 1;
    schedule_.layers.push_back(
        {node.index, node.op, output.shape, scheduled.step->kernel(),
         operations > 0 ? operations : static_cast<double>(output.elements()),
         std::move(signature)});
    schedule_.steps.push_back(std::move(scheduled));
    return {};
  }

  Status Fold(const ScheduledStep& scheduled) {
    std::vector<const void*> inputs;
    inputs.reserve(scheduled.inputs.size());
    for (const TensorId id : scheduled.inputs) {
      inputs.push_back(id == kNoTensor ? nullptr : graph_.tensors[id].data);
    }
    std::vector<void*> outputs;
    for (const TensorId id : scheduled.outputs) {
      // Each use may pack it again.
      const size_t bytes = graph_.tensors[id].bytes();
      KERNSMITH_RETURN_IF_ERROR(Spend(SaturatingProduct({bytes, std::max(uses_left_[id], 1u)})));
      KERNSMITH_ASSIGN_OR_RETURN(folded_[id], Buffer::Allocate(bytes));
      outputs.push_back(folded_[id].data());
      graph_.tensors[id].data = outputs.back();
    }
    KERNSMITH_ASSIGN_OR_RETURN(Buffer scratch, Buffer::Allocate(scheduled.step->scratch_bytes()));
    LoadBalancer one_thread(nullptr);
    scheduled.step->Run({inputs.data(), outputs.data(), scratch.data(), 0, nullptr, &one_thread});
    return {};
  }

  // Copies a constant out of the model's file, which is not kept.
  Status Keep(TensorId id) {
    Tensor& tensor = graph_.tensors[id];
    if (tensor.data == nullptr || kept_[id]) return {};
    KERNSMITH_RETURN_IF_ERROR(Spend(tensor.bytes()));
    KERNSMITH_ASSIGN_OR_RETURN(Buffer copy, Buffer::Allocate(tensor.bytes()));
    std::memcpy(copy.data(), tensor.data, copy.size());
    tensor.data = copy.data();
    schedule_.constants.push_back(std::move(copy));
    kept_[id] = true;
    return {};
  }

  Status Spend(size_t bytes) {
    constant_bytes_ = SaturatingSum(constant_bytes_, bytes);
    if (constant_bytes_ <= kMaxPlannedBytes) return {};
    return Unsupported("the model's constants are past the limit of ", kMaxPlannedBytes, " bytes");
  }

  Graph& graph_;
  const KernelChoice& choice_;
  const LayerKernels& tuned_;
  BatchChange batch_;
  std::vector<uint32_t> uses_left_;
  std::vector<bool> kept_;
  std::unordered_map<TensorId, Buffer> folded_;
  size_t constant_bytes_ = 0;
  Schedule schedule_;
};

}  // namespace

Result<Schedule> PrepareGraph(Graph& graph, const KernelChoice& choice, const LayerKernels& tuned,
                              BatchChange batch) {
  return Preparer(graph, choice, tuned, batch).Run();
}

}  // namespace kernsmith
