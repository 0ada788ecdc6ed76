#include "src/operators/movement/dynamic_slice.h"

#include <algorithm>
#include <cstdint>

#include "src/base/errors.h"
#include "src/base/sizes.h"
#include "src/operators/movement/indices.h"
#include "src/operators/movement/moves.h"

namespace kernsmith {
namespace {

View BoxAtOrigin(const DynamicSliceProblem& problem) {
  return {problem.box, DenseStrides(problem.shape)};
}

// In bytes, with the start clamped so that the box fits.
size_t BoxOffset(const DynamicSliceProblem& problem, const void* starts) {
  size_t offset = 0;
  for (size_t axis = 0; axis < problem.shape.size(); ++axis) {
    const auto last = static_cast<int64_t>(problem.shape[axis] - problem.box[axis]);
    const int64_t start = std::clamp<int64_t>(IndexAt(starts, problem.start_type, axis), 0, last);
    offset = offset * problem.shape[axis] + static_cast<size_t>(start);
  }
  return offset * ElementSize(problem.type);
}

class DynamicSlice final : public Step {
 public:
  DynamicSlice(const DynamicSliceProblem& problem, const KernelChoice& choice)
      : problem_(problem),
        box_(CopyBetween(BoxAtOrigin(problem), WholeView(problem.box), ElementSize(problem.type),
                         choice)) {}

  const KernelInfo* kernel() const override { return &box_.kernel(); }

  Status Run(const StepArgs& args) const override {
    for (size_t axis = 0; axis < problem_.shape.size(); ++axis) {
      const int64_t start = IndexAt(args.input(1), problem_.start_type, axis);
      if (static_cast<uint64_t>(start) > problem_.shape[axis] - problem_.box[axis]) {
        return InvalidArgument("a slice of ", problem_.box[axis], " from index ", start,
                               " is out of range for an axis of size ", problem_.shape[axis]);
      }
    }
    if (box_.empty()) return {};
    box_.Run(args.input() + BoxOffset(problem_, args.input(1)), args.output(), args.scheduler);
    return {};
  }

 private:
  DynamicSliceProblem problem_;
  StridedCopy box_;
};

class DynamicUpdate final : public Step {
 public:
  DynamicUpdate(const DynamicSliceProblem& problem, const KernelChoice& choice)
      : problem_(problem),
        whole_({}, ByteSize(problem.type, SaturatingProduct(problem.shape)), choice),
        box_(CopyBetween(WholeView(problem.box), BoxAtOrigin(problem), ElementSize(problem.type),
                         choice)) {}

  const KernelInfo* kernel() const override { return &box_.kernel(); }
  double operations() const override {
    return std::max(1.0, static_cast<double>(SaturatingProduct(problem_.box)));
  }
  bool MayOverwrite(size_t input) const override { return input == 0; }

  Status Run(const StepArgs& args) const override {
    whole_.Run(args.input(0), args.output(), args.scheduler);
    if (box_.empty()) return {};
    box_.Run(args.input(1), args.output() + BoxOffset(problem_, args.input(2)), args.scheduler);
    return {};
  }

 private:
  DynamicSliceProblem problem_;
  StridedCopy whole_;
  StridedCopy box_;
};

}  // namespace

StepResult PlanDynamicSlice(const DynamicSliceProblem& problem, const KernelChoice& choice) {
  return MakeStep<DynamicSlice>(problem, choice);
}

StepResult PlanDynamicUpdate(const DynamicSliceProblem& problem, const KernelChoice& choice) {
  return MakeStep<DynamicUpdate>(problem, choice);
}

}  // namespace kernsmith
