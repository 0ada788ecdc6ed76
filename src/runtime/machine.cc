#include "src/runtime/machine.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "src/base/sizes.h"
#include "src/base/stopwatch.h"
#include "src/runtime/plan_cache.h"

namespace kernsmith {
namespace {

// What a step or a turn of a loop costs at least, toward the next look for an interruption.
constexpr Cost kCostOfStep = 50;

bool IsControl(const Segment& segment) { return !segment.callees.empty(); }

bool PlansWithValues(const Segment& segment) {
  return std::ranges::count(segment.plans_with, true) > 0;
}

Status Interrupted() { return {StatusCode::kInterrupted, "interrupted"}; }

}  // namespace

Status GrowTo(Buffer& buffer, size_t bytes) {
  if (buffer.data() != nullptr && bytes <= buffer.size()) return {};
  KERNSMITH_ASSIGN_OR_RETURN(buffer, Buffer::Allocate(bytes));
  return {};
}

struct Machine::SegmentState {
  // An output's own memory. Control flow alternates between two, and keeps the shape too.
  struct Held {
    Buffer buffer, spare;
    Shape shape, spare_shape;
    bool is_changing = false;
  };

  PlanCache plans;
  std::vector<Value> inputs, outputs;
  std::vector<Held> held;
};

struct Machine::Frame {
  std::vector<Value> values;  // By tensor.
  std::vector<Value> results;
  std::vector<SegmentState> segments;
};

class Machine::Control final : public ControlContext {
 public:
  Control(Machine& machine, const Segment& segment, SegmentState& state, std::byte* variables)
      : machine_(machine), segment_(segment), state_(state), variables_(variables) {
    std::ranges::fill(state_.outputs, Value{});
  }

  std::span<const Value> inputs() const override { return state_.inputs; }

  Result<std::span<const Value>> Call(std::string_view graph,
                                      std::span<const Value> arguments) override {
    if (machine_.scheduler_.ShouldStop(kCostOfStep)) return Interrupted();
    const Routine& callee = *segment_.callees.find(graph)->second;
    Result<std::span<const Value>> results = machine_.Run(callee, {arguments, {}, variables_});
    if (results.ok() || callee.graph.name.empty()) return results;
    return WithContext(results.status(), callee.graph.name);
  }

  // A value may be another output's present one, so all are copied before any is replaced.
  Result<std::span<const Value>> SetOutputs(std::span<const Value> values) override {
    for (size_t i = 0; i < values.size(); ++i) {
      SegmentState::Held& held = state_.held[i];
      const Value& now = state_.outputs[i];
      held.is_changing =
          now.shape == nullptr || values[i].data != now.data || *values[i].shape != *now.shape;
      if (!held.is_changing) continue;
      const DataType type = segment_.graph.tensors[segment_.graph.outputs[i]].format.type;
      const size_t bytes = ByteSize(type, SaturatingProduct(*values[i].shape));
      KERNSMITH_RETURN_IF_ERROR(machine_.Hold(held.spare, bytes));
      if (bytes > 0) std::memcpy(held.spare.data(), values[i].data, bytes);
      held.spare_shape = *values[i].shape;
    }
    for (size_t i = 0; i < values.size(); ++i) {
      SegmentState::Held& held = state_.held[i];
      if (!held.is_changing) continue;
      std::swap(held.buffer, held.spare);
      std::swap(held.shape, held.spare_shape);
      state_.outputs[i] = {&held.shape, held.buffer.data()};
    }
    return std::span<const Value>(state_.outputs);
  }

 private:
  Machine& machine_;
  const Segment& segment_;
  SegmentState& state_;
  std::byte* variables_;
};

Machine::Machine(const Program& program, Executor* executor)
    : program_(program), scheduler_(executor), frames_(program.routines.size()) {
  for (const auto& routine : program.routines) {
    Frame& frame = frames_[routine->index];
    for (const Tensor& tensor : routine->graph.tensors) {
      const bool has_shape = tensor.is_constant || tensor.is_variable;
      frame.values.push_back({has_shape ? &tensor.shape : nullptr, tensor.data});
    }
    frame.results.resize(routine->graph.outputs.size());
    for (const Segment& segment : routine->segments) {
      SegmentState& state = frame.segments.emplace_back();
      state.inputs.resize(segment.inputs.size());
      state.outputs.resize(segment.outputs.size());
      state.held.resize(segment.outputs.size());
    }
  }
}

Machine::~Machine() = default;

void Machine::SharePlans(const Routine& routine, const Plans& plans) {
  for (size_t s = 0; s < plans.size(); ++s) {
    if (plans[s] != nullptr) frames_[routine.index].segments[s].plans.Reset(plans[s]);
  }
}

Status Machine::Hold(Buffer& buffer, size_t bytes) {
  const size_t before = buffer.size(), limit = program_.options.limits.run_bytes;
  if (bytes > before && SaturatingSum(held_bytes_, bytes - before) > limit) {
    return Unsupported("the results are past the limit of ", limit, " bytes");
  }
  KERNSMITH_RETURN_IF_ERROR(GrowTo(buffer, bytes));
  held_bytes_ += buffer.size() - before;
  return {};
}

Result<const Plan*> Machine::FindPlan(const Segment& segment, SegmentState& state,
                                      JoinedBatch batch) {
  KERNSMITH_RETURN_IF_ERROR(state.plans.Find(segment, state.inputs, batch, program_.options));
  const Plan& plan = *state.plans.current();
  KERNSMITH_RETURN_IF_ERROR(GrowTo(arena_, plan.memory.arena_bytes));
  KERNSMITH_RETURN_IF_ERROR(scheduler_.Reserve(plan.scratch_bytes));
  if (operands_.size() < plan.most_operands) operands_.resize(plan.most_operands);
  for (size_t i = 0; i < state.outputs.size(); ++i) {
    state.outputs[i].shape = &plan.schedule.tensors[plan.schedule.outputs[i]].shape;
  }
  return &plan;
}

Result<Machine::Plans> Machine::Prepare(const Routine& routine, std::span<const Shape> inputs,
                                        JoinedBatch batch) {
  Frame& frame = frames_[routine.index];
  for (size_t i = 0; i < inputs.size(); ++i) frame.values[routine.graph.inputs[i]] = {&inputs[i]};
  Plans plans(routine.segments.size());
  for (size_t s = 0; s < plans.size(); ++s) {
    const Segment& segment = routine.segments[s];
    SegmentState& state = frame.segments[s];
    bool is_known = !IsControl(segment) && !PlansWithValues(segment);
    for (size_t i = 0; i < state.inputs.size(); ++i) {
      state.inputs[i] = frame.values[segment.inputs[i]];
      is_known = is_known && state.inputs[i].shape != nullptr;
    }
    if (is_known) {
      KERNSMITH_RETURN_IF_ERROR(FindPlan(segment, state, batch).status());
      plans[s] = state.plans.current();
    }
    for (size_t i = 0; i < state.outputs.size(); ++i) {
      frame.values[segment.outputs[i]] = {is_known ? state.outputs[i].shape : nullptr};
    }
  }
  return plans;
}

const Shape* Machine::PreparedShape(const Routine& routine, size_t output) const {
  return frames_[routine.index].values[routine.graph.outputs[output]].shape;
}

Result<std::span<const Value>> Machine::Run(const Routine& routine, const Call& call) {
  Frame& frame = frames_[routine.index];
  std::vector<Value>& values = frame.values;
  for (size_t i = 0; i < call.inputs.size(); ++i) values[routine.graph.inputs[i]] = call.inputs[i];
  for (const auto& [id, offset] : routine.variables) values[id].data = call.state + offset;
  for (size_t s = 0; s < routine.segments.size(); ++s) {
    const Segment& segment = routine.segments[s];
    SegmentState& state = frame.segments[s];
    for (size_t i = 0; i < state.inputs.size(); ++i) state.inputs[i] = values[segment.inputs[i]];
    KERNSMITH_RETURN_IF_ERROR(RunSegment(segment, state, call));
    for (size_t i = 0; i < state.outputs.size(); ++i) values[segment.outputs[i]] = state.outputs[i];
  }
  for (size_t i = 0; i < frame.results.size(); ++i)
    frame.results[i] = values[routine.graph.outputs[i]];
  return std::span<const Value>(frame.results);
}

Status Machine::RunSegment(const Segment& segment, SegmentState& state, const Call& call) {
  if (IsControl(segment)) {
    const Node& node = segment.graph.nodes[0];
    Control context(*this, segment, state, call.state);
    const Status status = node.implementation->AsControlFlow()->Run(context);
    return status.ok() ? status : WithContext(status, DescribeNode(node));
  }
  KERNSMITH_ASSIGN_OR_RETURN(const Plan* plan, FindPlan(segment, state, call.batch));
  for (size_t i = 0; i < state.outputs.size(); ++i) {
    const size_t bytes = plan->schedule.tensors[plan->schedule.outputs[i]].bytes();
    const size_t position = segment.output_positions[i];
    if (position < call.targets.size() && call.targets[position].size() == bytes && bytes > 0) {
      state.outputs[i].data = call.targets[position].data();
    } else {
      KERNSMITH_RETURN_IF_ERROR(Hold(state.held[i].buffer, bytes));
      state.outputs[i].data = state.held[i].buffer.data();
    }
  }
  return RunSteps(*plan, state);
}

Status Machine::RunSteps(const Plan& plan, const SegmentState& state) {
  const auto address = [&](TensorId id) -> void* {
    if (id == kNoTensor) return nullptr;
    const Place& place = plan.memory.places[id];
    const void* start = place.kind == Place::Kind::kArena    ? arena_.data()
                        : place.kind == Place::Kind::kInput  ? state.inputs[place.buffer].data
                        : place.kind == Place::Kind::kOutput ? state.outputs[place.buffer].data
                                                             : plan.schedule.tensors[id].data;
    return static_cast<std::byte*>(const_cast<void*>(start)) + place.offset;
  };
  for (const ScheduledStep& scheduled : plan.schedule.steps) {
    void** outputs = std::ranges::transform(scheduled.inputs, operands_.data(), address).out;
    std::ranges::transform(scheduled.outputs, outputs, address);
    Status status;
    if (!observer_) [[likely]] {
      status = scheduled.step->Run({operands_.data(), outputs, scheduler_});
    } else {
      std::vector<double> seconds(scheduled.node_count);
      const Stopwatch watch;
      status = scheduled.step->Run({operands_.data(), outputs, scheduler_, seconds.data()});
      if (seconds.size() == 1) seconds[0] = watch.Seconds();
      if (status.ok()) observer_(plan, scheduled, outputs, seconds);
    }
    if (scheduler_.ShouldStop(kCostOfStep)) return Interrupted();
    if (!status.ok()) {
      return WithContext(status, DescribeNode(*plan.schedule.nodes[scheduled.first_node].node));
    }
  }
  return {};
}

}  // namespace kernsmith
