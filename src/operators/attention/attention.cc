#include "src/operators/attention/attention.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "src/base/sizes.h"
#include "src/configs/select.h"
#include "src/generated/f32_attention.h"

namespace kernsmith {
namespace {

// The two passes sum in different orders, so the choice between them must not depend on the ISA.
constexpr size_t kManyQueries = 8;
// Their states stay in the L2 cache while the keys stream by.
constexpr size_t kQueriesPerCall = 192;

const F32AttentionKernel& SelectPass(AttentionPass pass, const KernelChoice& choice) {
  return *SelectKernel<F32AttentionKernel>(
      choice, [pass](const F32AttentionKernel& kernel) { return kernel.pass == pass; });
}

bool HasDenseAxis(const AttentionOperand& operand) {
  return operand.key_stride == 1 || operand.depth_stride == 1;
}

class Attention final : public Step {
  using enum AttentionProblem::Operand;
  using Nest = LoopNest<kOperands>;

 public:
  Attention(const AttentionProblem& problem, const KernelChoice& choice)
      : problem_(problem), summarize_(SelectPass(AttentionPass::kSummarizeMask, choice)) {
    for (const Loop<kOperands>& axis : problem.axes) {
      (axis.strides[kKeys] == 0 && axis.strides[kValues] == 0 ? queries_ : groups_)
          .AddInnermost(axis);
    }
    const bool few = queries_.turns() < kManyQueries && HasDenseAxis(problem.keys) &&
                     HasDenseAxis(problem.values);
    kernel_ = &SelectPass(few ? AttentionPass::kFewQueries : AttentionPass::kManyQueries, choice);
    const size_t state_floats =
        AttentionScratchFloats(*kernel_, std::min(queries_.turns(), kQueriesPerCall),
                               problem.keys.depth, problem.values.depth);
    state_bytes_ = RoundUp(state_floats * sizeof(float), kCacheLineBytes);
    if (problem.query_stride != 1 || problem.output_stride != 1) {
      copy_floats_ = problem.keys.depth + problem.values.depth;
    }
    copies_bytes_ = std::min(queries_.turns(), kQueriesPerCall) * copy_floats_ * sizeof(float);
  }

  const KernelInfo* kernel() const override { return &kernel_->info; }

  // The kernel's states; dense copies of queries and outputs; the summary of each row of the mask;
  // and whether each of those is made yet.
  size_t scratch_bytes() const override {
    return state_bytes_ + copies_bytes_ +
           problem_.mask_rows * (MaskSummaryBytes(problem_.key_count) + 1);
  }

  double operations() const override {
    return 2.0 * static_cast<double>(groups_.turns()) * static_cast<double>(queries_.turns()) *
           static_cast<double>(problem_.key_count) *
           static_cast<double>(problem_.keys.depth + problem_.values.depth);
  }

  Status Run(const StepArgs& args) const override {
    const size_t query_count = queries_.turns();
    const size_t tiles = DivideRoundUp(query_count, kernel_->queries);
    const Cost cost = CostOfMultiplyAdds(operations(), sizeof(float));
    args.scheduler.Run(groups_.turns() * tiles, cost, [&](ItemRange range, std::byte* scratch) {
      std::fill_n(IsSummarized(scratch), problem_.mask_rows, 0);
      for (size_t group = range.begin / tiles; group * tiles < range.end; ++group) {
        const size_t first_tile = std::max(range.begin, group * tiles) - group * tiles;
        const size_t end = std::min(query_count, (range.end - group * tiles) * kernel_->queries);
        for (size_t first = first_tile * kernel_->queries; first < end; first += kQueriesPerCall) {
          Attend(args, groups_.At(group), {first, std::min(end, first + kQueriesPerCall)}, scratch);
        }
      }
    });
    return {};
  }

 private:
  uint8_t* Summary(std::byte* scratch, size_t mask_row) const {
    return reinterpret_cast<uint8_t*>(scratch) + state_bytes_ + copies_bytes_ +
           mask_row * MaskSummaryBytes(problem_.key_count);
  }
  uint8_t* IsSummarized(std::byte* scratch) const { return Summary(scratch, problem_.mask_rows); }

  void Attend(const StepArgs& args, const Nest::Offsets& group, ItemRange range,
              std::byte* scratch) const {
    AttentionQuery queries[kQueriesPerCall];
    AttentionQuery* query = queries;
    queries_.ForEach(range, [&](const Nest::Offsets& offsets) {
      *query = {args.input<float>(kQuery) + group[kQuery] + offsets[kQuery],
                args.output<float>() + group[kOutput] + offsets[kOutput]};
      if (problem_.mask_rows > 0) {
        const auto start = static_cast<size_t>(group[kMask] + offsets[kMask]);
        const size_t row = start / problem_.key_count;
        query->mask = args.input<float>(kMask) + start;
        query->summary = Summary(scratch, row);
        if (IsSummarized(scratch)[row] == 0) {
          summarize_.run({.queries = query, .query_count = 1, .key_count = problem_.key_count});
          IsSummarized(scratch)[row] = 1;
        }
      }
      ++query;
    });
    F32AttentionArgs call{queries,
                          range.size(),
                          problem_.key_count,
                          problem_.keys,
                          problem_.values,
                          problem_.scale,
                          reinterpret_cast<float*>(scratch)};
    call.keys.data = args.input<float>(kKeys) + group[kKeys];
    call.values.data = args.input<float>(kValues) + group[kValues];
    if (copy_floats_ == 0) return kernel_->run(call);
    RunOnCopies(call, queries, reinterpret_cast<float*>(scratch + state_bytes_));
  }

  void RunOnCopies(const F32AttentionArgs& call, AttentionQuery* queries, float* copies) const {
    float* outputs[kQueriesPerCall];
    for (size_t i = 0; i < call.query_count; ++i, copies += copy_floats_) {
      for (size_t d = 0; d < call.keys.depth; ++d)
        copies[d] = queries[i].query[d * problem_.query_stride];
      queries[i].query = copies;
      outputs[i] = std::exchange(queries[i].output, copies + call.keys.depth);
    }
    kernel_->run(call);
    for (size_t i = 0; i < call.query_count; ++i) {
      for (size_t d = 0; d < call.values.depth; ++d) {
        outputs[i][d * problem_.output_stride] = queries[i].output[d];
      }
    }
  }

  AttentionProblem problem_;
  Nest groups_;   // Each turn has keys and values of its own.
  Nest queries_;  // Within a group.
  const F32AttentionKernel& summarize_;
  const F32AttentionKernel* kernel_;
  size_t state_bytes_;
  size_t copy_floats_ = 0;  // For each query.
  size_t copies_bytes_;
};

}  // namespace

StepResult PlanAttention(const AttentionProblem& problem, const KernelChoice& choice) {
  return MakeStep<Attention>(problem, choice);
}

}  // namespace kernsmith
