#include "src/runtime/fuse_elementwise.h"

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "src/base/errors.h"
#include "src/operators/base/shapes.h"
#include "src/operators/elementwise/elementwise_step.h"

namespace kernsmith {
namespace {

// Whether the step only repeats its input along axes of size 1, as broadcasting would.
bool OnlyBroadcasts(const Schedule& schedule, const ScheduledStep& scheduled) {
  const Node& node = *schedule.nodes[scheduled.first_node].node;
  if ((!node.Is("TILE") && !node.Is("BROADCAST_TO")) || scheduled.inputs[0] == kNoTensor)
    return false;
  const Tensor &from = schedule.tensors[scheduled.inputs[0]],
               &to = schedule.tensors[scheduled.outputs[0]];
  const Result<Shape> shape = BroadcastShapes(from.shape, to.shape);
  return shape.ok() && *shape == to.shape && !from.is_variable;
}

// Lets elementwise steps read what such a step reads, and drops it once nothing else needs it.
Status SkipBroadcasts(const KernelChoice& choice, Schedule& schedule) {
  std::vector<uint32_t> uses = CountUses(schedule);
  std::vector<TensorId> sources(schedule.tensors.size(), kNoTensor);
  for (ScheduledStep& scheduled : schedule.steps) {
    if (OnlyBroadcasts(schedule, scheduled)) sources[scheduled.outputs[0]] = scheduled.inputs[0];
    const ElementwiseStep* step = scheduled.step->AsElementwise();
    if (step == nullptr) continue;
    std::vector<Shape> shapes = step->input_shapes();
    for (size_t i = 0; i < shapes.size(); ++i) {
      TensorId& id = scheduled.inputs[i];
      if (id == kNoTensor || sources[id] == kNoTensor || shapes[i] != schedule.tensors[id].shape ||
          shapes[i] == schedule.tensors[sources[id]].shape) {
        continue;
      }
      --uses[id];
      id = sources[id];
      ++uses[id];
      shapes[i] = schedule.tensors[id].shape;
    }
    if (shapes == step->input_shapes()) continue;
    KERNSMITH_ASSIGN_OR_RETURN(scheduled.step, PlanElementwise(step->formula(), std::move(shapes),
                                                               step->output_shape(), choice));
  }
  std::erase_if(schedule.steps, [&](const ScheduledStep& scheduled) {
    return scheduled.outputs.size() == 1 && sources[scheduled.outputs[0]] != kNoTensor &&
           uses[scheduled.outputs[0]] == 0;
  });
  return {};
}

// How many steps at the front can be one.
size_t CountFusable(std::span<const ScheduledStep> steps, std::span<const uint32_t> uses) {
  size_t longest = 1, values = 0;
  size_t reads_left = 0;  // Of the results so far.
  for (size_t i = 0; i < steps.size(); ++i) {
    const ElementwiseStep* step = steps[i].step->AsElementwise();
    // A refusal must name its own operator.
    if (step == nullptr || step->formula().CanRefuse() ||
        step->output_shape() != steps[0].step->AsElementwise()->output_shape()) {
      break;
    }
    values += step->formula().values.size();
    for (const ScheduledStep& earlier : steps.first(i)) {
      reads_left -= static_cast<size_t>(std::ranges::count(steps[i].inputs, earlier.outputs[0]));
    }
    if (values > Formula::kMaxValues) break;
    if (reads_left == 0) longest = i + 1;
    reads_left += uses[steps[i].outputs[0]];
  }
  return longest;
}

Result<ScheduledStep> Fuse(std::span<const ScheduledStep> steps, const KernelChoice& choice) {
  ScheduledStep fused = {nullptr, {}, steps.back().outputs, steps.front().first_node};
  Formula formula;
  std::vector<Shape> shapes;
  std::vector<size_t> results;  // Each step's value.
  for (const ScheduledStep& part : steps) {
    const ElementwiseStep& step = *part.step->AsElementwise();
    std::vector<size_t> arguments(part.inputs.size());
    for (Formula::Value value : step.formula().values) {
      if (value.kind != Formula::Value::Kind::kInput) continue;
      const size_t own = value.input;
      const TensorId id = part.inputs[own];
      const auto writer =
          std::ranges::find_if(steps, [id](const auto& s) { return s.outputs[0] == id; });
      if (writer != steps.end()) {
        arguments[own] = results[static_cast<size_t>(writer - steps.begin())];
        continue;
      }
      // One tensor may broadcast in two ways.
      for (value.input = 0; value.input < shapes.size(); ++value.input) {
        if (fused.inputs[value.input] == id && shapes[value.input] == step.input_shapes()[own])
          break;
      }
      if (value.input == shapes.size()) {
        fused.inputs.push_back(id);
        shapes.push_back(step.input_shapes()[own]);
      }
      arguments[own] = formula.Add(std::move(value));
    }
    results.push_back(formula.Add(step.formula(), arguments));
  }
  fused.node_count = steps.back().first_node + steps.back().node_count - fused.first_node;
  formula.EndAt(results.back());
  const Shape& shape = steps[0].step->AsElementwise()->output_shape();
  KERNSMITH_ASSIGN_OR_RETURN(fused.step,
                             PlanElementwise(std::move(formula), std::move(shapes), shape, choice));
  return fused;
}

}  // namespace

[[gnu::cold]] Status FuseElementwise(const KernelChoice& choice, Schedule& schedule) {
  KERNSMITH_RETURN_IF_ERROR(SkipBroadcasts(choice, schedule));
  const std::vector<uint32_t> uses = CountUses(schedule);
  std::vector<ScheduledStep> fused;
  fused.reserve(schedule.steps.size());
  for (std::span<ScheduledStep> rest = schedule.steps; !rest.empty();) {
    const size_t length = CountFusable(rest, uses);
    if (length == 1) {
      fused.push_back(std::move(rest[0]));
    } else {
      KERNSMITH_ASSIGN_OR_RETURN(fused.emplace_back(), Fuse(rest.first(length), choice));
    }
    rest = rest.subspan(length);
  }
  schedule.steps = std::move(fused);
  return {};
}

}  // namespace kernsmith
