#include "src/operators/movement/gather.h"

#include <algorithm>
#include <cstdint>
#include <span>

#include "src/base/errors.h"
#include "src/base/sizes.h"
#include "src/configs/select.h"
#include "src/generated/gather.h"
#include "src/operators/base/shapes.h"
#include "src/operators/movement/indices.h"

namespace kernsmith {
namespace {

// A run costs at least what moving this many bytes does.
constexpr size_t kShortestRun = 16;

class Gather final : public Step {
 public:
  Gather(const GatherProblem& problem, const GatherKernel& kernel)
      : problem_(problem),
        tuples_(problem.index_type, problem.indexed, problem.inner * ElementSize(problem.type)),
        input_stride_(SaturatingProduct(problem.indexed) * tuples_.slice_bytes()),
        kernel_(kernel) {}

  const KernelInfo* kernel() const override { return &kernel_.info; }

  Status Run(const StepArgs& args) const override {
    const size_t tuples = problem_.batches * problem_.count, outer = problem_.outer;
    KERNSMITH_RETURN_IF_ERROR(tuples_.Check(args.input(1), tuples));
    if (tuples == 0 || outer == 0 || tuples_.slice_bytes() == 0) return {};
    const Cost cost =
        CostOfBytes(2 * static_cast<double>(tuples * outer) *
                    static_cast<double>(std::max(tuples_.slice_bytes(), kShortestRun)));
    const bool by_rows = outer > 1 && outer * kOffsetBatch > tuples;
    args.scheduler.Run(by_rows ? outer : tuples, cost, [&](ItemRange own, std::byte*) {
      Collect(args, by_rows ? ItemRange{0, tuples} : own, by_rows ? own : ItemRange{0, outer});
    });
    return {};
  }

 private:
  void Collect(const StepArgs& args, ItemRange tuples, ItemRange rows) const {
    const size_t count = problem_.count, bytes = tuples_.slice_bytes();
    size_t offsets[kOffsetBatch];
    for (size_t first = tuples.begin, end = 0; first < tuples.end; first = end) {
      const size_t batch = first / count, row = batch * problem_.outer + rows.begin;
      end = std::min({first + kOffsetBatch, (batch + 1) * count, tuples.end});
      tuples_.Offsets(args.input(1), {first, end}, offsets);
      kernel_.run({.input = args.input() + row * input_stride_,
                   .output = args.output() + (row * count + first % count) * bytes,
                   .offsets = offsets,
                   .count = end - first,
                   .bytes = bytes,
                   .rows = rows.size(),
                   .input_stride = input_stride_,
                   .output_stride = count * bytes});
    }
  }

  GatherProblem problem_;
  IndexTuples tuples_;
  size_t input_stride_;
  const GatherKernel& kernel_;
};

// Sees the tensor as [outer, major, middle, minor, inner], where the major and minor axes are the
// batch and the sequence in either order, and gathers along the minor one.
class ReverseSequence final : public Step {
 public:
  ReverseSequence(const Shape& shape, size_t batch_axis, size_t sequence_axis, DataType type,
                  DataType length_type, const GatherKernel& kernel)
      : major_(ViewFromAxis(shape, std::min(batch_axis, sequence_axis))),
        minor_(ViewFromAxis(shape, std::max(batch_axis, sequence_axis))),
        batch_is_major_(batch_axis < sequence_axis),
        element_bytes_(ElementSize(type)),
        length_type_(length_type),
        kernel_(kernel) {}

  const KernelInfo* kernel() const override { return &kernel_.info; }

  Status Run(const StepArgs& args) const override {
    const size_t longest = (batch_is_major_ ? minor_ : major_).size;
    for (size_t batch = 0; batch < (batch_is_major_ ? major_ : minor_).size; ++batch) {
      const int64_t length = IndexAt(args.input(1), length_type_, batch);
      if (static_cast<uint64_t>(length) > longest) {
        return InvalidArgument("length ", length, " is out of range for sequences of ", longest);
      }
    }
    if (major_.inner == 0) return {};
    const size_t slabs = major_.outer * major_.size;
    const Cost cost = CostOfBytes(2 * static_cast<double>(slabs * major_.inner * element_bytes_));
    args.scheduler.Run(slabs, cost, [&](ItemRange own, std::byte*) {
      for (size_t slab = own.begin; slab < own.end; ++slab) WriteSlab(args, slab);
    });
    return {};
  }

 private:
  void WriteSlab(const StepArgs& args, size_t slab) const {
    const size_t major = slab % major_.size, slab_bytes = major_.inner * element_bytes_;
    const size_t bytes = minor_.inner * element_bytes_, row_bytes = minor_.size * bytes;
    const auto source = [&](size_t batch, size_t index) {
      const auto length = static_cast<size_t>(IndexAt(args.input(1), length_type_, batch));
      return index < length ? length - 1 - index : index;
    };
    size_t offsets[kOffsetBatch];
    for (size_t first = 0; first < minor_.size; first += kOffsetBatch) {
      const size_t count = std::min(kOffsetBatch, minor_.size - first);
      for (size_t minor = first; minor < first + count; ++minor) {
        offsets[minor - first] = batch_is_major_
                                     ? major * slab_bytes + source(major, minor) * bytes
                                     : source(minor, major) * slab_bytes + minor * bytes;
      }
      kernel_.run({.input = args.input() + (slab - major) * slab_bytes,
                   .output = args.output() + slab * slab_bytes + first * bytes,
                   .offsets = offsets,
                   .count = count,
                   .bytes = bytes,
                   .rows = slab_bytes / row_bytes,
                   .input_stride = row_bytes,
                   .output_stride = row_bytes});
    }
  }

  AxisView major_;
  AxisView minor_;
  bool batch_is_major_;
  size_t element_bytes_;
  DataType length_type_;
  const GatherKernel& kernel_;
};

}  // namespace

StepResult PlanGather(const GatherProblem& problem, const KernelChoice& choice) {
  return MakeStep<Gather>(problem, SelectKernel<GatherKernel>(choice));
}

StepResult PlanReverseSequence(const Shape& shape, size_t batch_axis, size_t sequence_axis,
                               DataType type, DataType length_type, const KernelChoice& choice) {
  return MakeStep<ReverseSequence>(shape, batch_axis, sequence_axis, type, length_type,
                                   SelectKernel<GatherKernel>(choice));
}

}  // namespace kernsmith
