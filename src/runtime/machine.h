// What one instance runs routines with: threads, an arena, recent plans, and the tensors that pass
// from one segment to another.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "src/operators/base/scheduler.h"
#include "src/runtime/plan.h"

namespace kernsmith {

// Called after each step, with its outputs and the seconds of each of its nodes.
using StepObserver = std::function<void(const Plan& plan, const ScheduledStep& step,
                                        void* const* outputs, std::span<const double> seconds)>;

// Memory that only ever grows, so that a size which has been met allocates nothing.
Status GrowTo(Buffer& buffer, size_t bytes);

class Machine {
 public:
  Machine(const Program& program, Executor* executor);
  ~Machine();

  // Plans every segment whose plan follows from these shapes, and allocates for it. Returns the
  // plans, with null for the others.
  using Plans = std::vector<std::shared_ptr<const Plan>>;
  Result<Plans> Prepare(const Routine& routine, std::span<const Shape> inputs, JoinedBatch batch);
  // After Prepare: the shape of one of the routine's outputs, or null if only a run can tell.
  const Shape* PreparedShape(const Routine& routine, size_t output) const;

  struct Call {
    std::span<const Value> inputs;
    // Optional, by position: memory for an output, which is used if it has just the right size.
    std::span<const OutputBuffer> targets;
    std::byte* state = nullptr;
    JoinedBatch batch;
  };
  // The results last until the routine is next run or prepared.
  Result<std::span<const Value>> Run(const Routine& routine, const Call& call);

  // Takes the plans that another machine prepared for the same program.
  void SharePlans(const Routine& routine, const Plans& plans);

  Scheduler& scheduler() { return scheduler_; }
  void set_observer(StepObserver observer) { observer_ = std::move(observer); }
  size_t arena_bytes() const { return arena_.size() + scheduler_.reserved_bytes(); }

 private:
  struct Frame;
  struct SegmentState;
  class Control;

  Result<const Plan*> FindPlan(const Segment& segment, SegmentState& state, JoinedBatch batch);
  Status Hold(Buffer& buffer, size_t bytes);
  Status RunSegment(const Segment& segment, SegmentState& state, const Call& call);
  Status RunSteps(const Plan& plan, const SegmentState& state);

  const Program& program_;
  Scheduler scheduler_;
  Buffer arena_;  // No tensor of the arena outlives its segment, so all share one.
  size_t held_bytes_ = 0;
  std::vector<Frame> frames_;  // By routine. None calls itself.
  std::vector<void*> operands_;
  StepObserver observer_;
};

}  // namespace kernsmith
