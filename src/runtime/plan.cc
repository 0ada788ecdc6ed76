#include "src/runtime/plan.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "src/base/sizes.h"
#include "src/runtime/evaluate.h"
#include "src/runtime/fuse_chains.h"
#include "src/runtime/fuse_elementwise.h"

namespace kernsmith {
namespace {

class Planner {
 public:
  Planner(const Segment& segment, const CompileOptions& options, Plan& plan)
      : segment_(segment),
        options_(options),
        plan_(plan),
        schedule_(plan.schedule),
        tensors_(plan.schedule.tensors),
        evaluator_(options.choice, options.limits.weight_bytes / 2) {
    tensors_ = segment.graph.tensors;
    schedule_.inputs = segment.graph.inputs;
    schedule_.outputs = segment.graph.outputs;
  }

  Status Run(std::span<const Value> inputs) {
    for (size_t i = 0; i < inputs.size(); ++i) KERNSMITH_RETURN_IF_ERROR(SetInput(i, inputs[i]));
    left_.reserve(segment_.graph.nodes.size());
    for (const Node& node : segment_.graph.nodes) {
      if (const Status status = Infer(node); !status.ok())
        return WithContext(status, DescribeNode(node));
    }
    if (plan_.batch.from != plan_.batch.to) KERNSMITH_RETURN_IF_ERROR(JoinItems());
    schedule_.steps.reserve(left_.size());
    schedule_.nodes.reserve(left_.size());
    for (const Node* node : left_) {
      if (const Status status = Add(*node); !status.ok())
        return WithContext(status, DescribeNode(*node));
    }
    if (!options_.keep_nodes) {
      KERNSMITH_RETURN_IF_ERROR(FuseElementwise(options_.choice, schedule_));
      FuseChains(options_.choice.cpu, options_.workers, schedule_);
    }
    KERNSMITH_ASSIGN_OR_RETURN(
        plan_.memory, PlanMemory(schedule_, !options_.keep_nodes, options_.limits.run_bytes));
    for (const ScheduledStep& scheduled : schedule_.steps) {
      if (scheduled.step->scratch_bytes() > options_.limits.run_bytes) {
        return Unsupported(DescribeNode(*schedule_.nodes[scheduled.first_node].node),
                           ": its scratch is past the limit of ", options_.limits.run_bytes,
                           " bytes");
      }
      plan_.scratch_bytes = std::max(plan_.scratch_bytes, scheduled.step->scratch_bytes());
      plan_.most_operands =
          std::max(plan_.most_operands, scheduled.inputs.size() + scheduled.outputs.size());
    }
    return {};
  }

 private:
  Status SetInput(size_t i, const Value& value) {
    Tensor& tensor = tensors_[schedule_.inputs[i]];
    tensor.shape = plan_.input_shapes.emplace_back(*value.shape);
    if (!segment_.plans_with[i]) return {};
    KERNSMITH_ASSIGN_OR_RETURN(Buffer copy, Buffer::Allocate(tensor.bytes()));
    if (copy.size() > 0) std::memcpy(copy.data(), value.data, copy.size());
    tensor.data = plan_.values.emplace_back(std::move(copy)).data();
    return {};
  }

  Status Infer(const Node& node) {
    KERNSMITH_RETURN_IF_ERROR(InferNodeShapes(tensors_, node, options_.limits.run_bytes));
    if (CanEvaluate(tensors_, node) && (node.decides_shapes || IsShort(tensors_, node))) {
      KERNSMITH_ASSIGN_OR_RETURN(std::vector<Buffer> buffers, evaluator_.Evaluate(tensors_, node));
      std::ranges::move(buffers, std::back_inserter(plan_.values));
    } else {
      left_.push_back(&node);
    }
    return {};
  }

  // Shapes and the values computed from them are one item's. Each tensor that depends on the items
  // then grows along its first axis, if every node can show that this keeps them apart.
  Status JoinItems() {
    const auto [from, to] = plan_.batch;
    const auto divides = [&, from = from](TensorId id) {
      return !tensors_[id].shape.empty() && tensors_[id].shape[0] % from == 0;
    };
    std::vector<bool> batched(tensors_.size());
    for (const TensorId id : schedule_.inputs) {
      batched[id] = divides(id) && tensors_[id].shape[0] == from;
    }
    for (const Node* node : left_) {
      bool depends = false;
      for (size_t i = 0; i < node->inputs.size(); ++i) {
        if (node->inputs[i] == kNoTensor || !batched[node->inputs[i]]) continue;
        if (node->uses[i] != InputUse::kRun) return MayMixItems(*node);
        depends = true;
      }
      if (!depends) continue;
      if (!node->implementation->KeepsItemsApart(BatchContext(tensors_, *node, batched)) ||
          !std::ranges::all_of(node->outputs, divides)) {
        return MayMixItems(*node);
      }
      for (const TensorId id : node->outputs) batched[id] = true;
    }
    if (!std::ranges::all_of(schedule_.outputs, [&](TensorId id) { return batched[id]; })) {
      return Unsupported("an output does not depend on the items");
    }
    for (TensorId id = 0; id < tensors_.size(); ++id) {
      if (!batched[id]) continue;
      Tensor& tensor = tensors_[id];
      tensor.shape[0] = SaturatingProduct({tensor.shape[0] / from, to});
      KERNSMITH_RETURN_IF_ERROR(
          CheckTensorSize(tensor.shape, tensor.format.type, options_.limits.run_bytes));
    }
    return {};
  }

  static Status MayMixItems(const Node& node) {
    return Unsupported(DescribeNode(node), " may mix the items of a batch");
  }

  Status Add(const Node& node) {
    double elements = 0;
    for (const TensorId id : node.outputs) elements += static_cast<double>(tensors_[id].elements());
    if (elements == 0 && !node.outputs.empty()) return {};

    ScheduledStep scheduled = {nullptr, node.inputs, node.outputs, schedule_.nodes.size(), 1};
    KERNSMITH_ASSIGN_OR_RETURN(
        scheduled.step, node.implementation->Plan(KernelContext(tensors_, node, options_.choice)));
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      if (node.uses[i] != InputUse::kRun) scheduled.inputs[i] = kNoTensor;
    }
    const double operations = scheduled.step->operations();
    schedule_.nodes.push_back({&node,
                               node.outputs.empty() ? Shape() : tensors_[node.outputs[0]].shape,
                               scheduled.step->kernel(), operations > 0 ? operations : elements});
    schedule_.steps.push_back(std::move(scheduled));
    return {};
  }

  const Segment& segment_;
  const CompileOptions& options_;
  Plan& plan_;
  Schedule& schedule_;
  std::vector<Tensor>& tensors_;
  Evaluator evaluator_;
  std::vector<const Node*> left_;  // Those that planning does not compute.
};

}  // namespace

bool Plan::Suits(const Segment& segment, std::span<const Value> inputs, JoinedBatch joined) const {
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (*inputs[i].shape != input_shapes[i]) return false;
    if (!segment.plans_with[i]) continue;
    const Tensor& planned = schedule.tensors[schedule.inputs[i]];
    const size_t bytes = planned.bytes();
    if (bytes > 0 && std::memcmp(inputs[i].data, planned.data, bytes) != 0) return false;
  }
  return joined == batch;
}

[[gnu::cold]] Result<std::shared_ptr<const Plan>> PlanSegment(const Segment& segment,
                                                              std::span<const Value> inputs,
                                                              JoinedBatch batch,
                                                              const CompileOptions& options) {
  auto plan = std::make_shared<Plan>();
  plan->batch = batch;
  KERNSMITH_RETURN_IF_ERROR(Planner(segment, options, *plan).Run(inputs));
  return std::shared_ptr<const Plan>(std::move(plan));
}

}  // namespace kernsmith
