#include "src/runtime/instance.h"

#include <cstdint>
#include <utility>

#include "src/base/errors.h"
#include "src/base/parallel.h"
#include "src/base/sizes.h"
#include "src/base/stopwatch.h"

namespace kernsmith {
namespace {

template <class Span>
Status CheckBuffers(const char* role, std::span<const Span> buffers,
                    const std::vector<TensorInfo>& wanted) {
  if (buffers.size() != wanted.size()) {
    return InvalidArgument("the model has ", wanted.size(), " ", role, "s, but got ",
                           buffers.size());
  }
  for (size_t i = 0; i < wanted.size(); ++i) {
    const TensorInfo& info = wanted[i];
    if (buffers[i].size() != info.bytes) {
      return InvalidArgument(role, " ", i, " is ", info.format.type, " ", info.shape, ", ",
                             info.bytes, " bytes, but its buffer has ", buffers[i].size());
    }
    const auto address = reinterpret_cast<uintptr_t>(buffers[i].data());
    if (address == 0 || (address & (ElementSize(info.format.type) - 1)) != 0) {
      return InvalidArgument(role, " ", i, " is null, or not aligned to its elements");
    }
  }
  return {};
}

}  // namespace

Result<Instance> Instance::Create(std::shared_ptr<const Program> program, Executor* executor) {
  const size_t arena_bytes = program->memory.arena_bytes, stride = program->scratch_bytes;
  Instance instance;
  KERNSMITH_ASSIGN_OR_RETURN(instance.memory_,
                             Buffer::Allocate(SaturatingSum(
                                 arena_bytes, SaturatingProduct({stride, WorkerCount(executor)}))));
  instance.balancer_ = std::make_unique<LoadBalancer>(executor);
  std::byte* arena = instance.memory_.data();

  const std::vector<ScheduledStep>& steps = program->schedule.steps;
  for (const ScheduledStep& scheduled : steps) {
    for (const auto* ids : {&scheduled.inputs, &scheduled.outputs}) {
      for (const TensorId id : *ids) {
        const Place place = id == kNoTensor ? Place{} : program->memory.places[id];
        if (place.kind == Place::Kind::kInput || place.kind == Place::Kind::kOutput) {
          instance.bindings_.push_back({instance.operands_.size(), place});
        }
        instance.operands_.push_back(place.kind == Place::Kind::kArena
                                         ? arena + place.position
                                         : const_cast<void*>(place.constant));
      }
    }
  }
  void** operands = instance.operands_.data();
  for (const ScheduledStep& scheduled : steps) {
    void** outputs = operands + scheduled.inputs.size();
    instance.calls_.push_back(
        {scheduled.step.get(),
         {operands, outputs, arena + arena_bytes, stride, executor, instance.balancer_.get()}});
    operands = outputs + scheduled.outputs.size();
  }
  instance.program_ = std::move(program);
  return instance;
}

Status Instance::Bind(std::span<const InputBuffer> inputs, std::span<const OutputBuffer> outputs) {
  KERNSMITH_RETURN_IF_ERROR(CheckBuffers("input", inputs, program_->inputs));
  KERNSMITH_RETURN_IF_ERROR(CheckBuffers("output", outputs, program_->outputs));
  for (const auto& [operand, place] : bindings_) {
    operands_[operand] = place.kind == Place::Kind::kOutput
                             ? outputs[place.position].data()
                             : const_cast<std::byte*>(inputs[place.position].data());
  }
  return {};
}

void Instance::Run() {
  for (const Call& call : calls_) call.step->Run(call.args);
}

void Instance::Profile(std::span<double> layer_seconds) {
  Stopwatch watch;
  for (size_t i = 0; i < calls_.size(); ++i) {
    const ScheduledStep& scheduled = program_->schedule.steps[i];
    StepArgs args = calls_[i].args;
    args.layer_seconds = layer_seconds.data() + scheduled.first_layer;
    calls_[i].step->Run(args);
    const double seconds = watch.Lap();
    if (scheduled.layer_count == 1) *args.layer_seconds += seconds;
  }
}

void Instance::Observe(const std::function<void(const ScheduledStep&, void* const*)>& observer) {
  for (size_t i = 0; i < calls_.size(); ++i) {
    calls_[i].step->Run(calls_[i].args);
    observer(program_->schedule.steps[i], calls_[i].args.outputs);
  }
}

}  // namespace kernsmith
