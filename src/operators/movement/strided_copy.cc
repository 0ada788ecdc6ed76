#include "src/operators/movement/strided_copy.h"

#include <algorithm>

#include "src/configs/copy_config.h"
#include "src/configs/transpose_config.h"

namespace kernsmith {

StridedCopy::StridedCopy(const LoopNest& loops, size_t element_bytes, const KernelChoice& choice)
    : outer_loops_(Simplify(loops)) {
  // Elements that are neighbours on both sides move as one larger element.
  const auto dense = static_cast<ptrdiff_t>(element_bytes);
  if (!outer_loops_.empty() && outer_loops_.back().input_stride == dense &&
      outer_loops_.back().output_stride == dense) {
    element_bytes *= PopInnermost(outer_loops_).size;
  }
  if (PlanTranspose(element_bytes, choice)) return;

  const Loop rows = PopInnermost(outer_loops_);
  copy_ = &SelectCopyKernel(choice);
  rows_.rows = rows.size;
  rows_.bytes = element_bytes;
  rows_.input_stride = rows.input_stride;
  rows_.output_stride = rows.output_stride;
}

// It is a transposition if one loop is dense in the output and another in the input. Without the
// second, it is still that of a single column.
bool StridedCopy::PlanTranspose(size_t element_bytes, const KernelChoice& choice) {
  const auto dense = static_cast<ptrdiff_t>(element_bytes);
  if (outer_loops_.empty() || outer_loops_.back().output_stride != dense) return false;
  LoopNest others = outer_loops_;
  const Loop rows = PopInnermost(others);
  Loop columns;
  const auto found = std::find_if(others.begin(), others.end(),
                                  [&](const Loop& loop) { return loop.input_stride == dense; });
  if (found != others.end()) {
    columns = *found;
    others.erase(found);
  }
  matrix_ = {rows.size, columns.size, rows.input_stride, columns.output_stride};
  transpose_ = SelectTransposeKernel(matrix_, element_bytes, choice);
  if (transpose_ != nullptr) outer_loops_ = others;
  return transpose_ != nullptr;
}

void StridedCopy::CopyRows(const std::byte* input, std::byte* output, ItemRange rows) const {
  if (rows.size() == 0) return;
  CopyArgs args = rows_;
  args.input = input + static_cast<ptrdiff_t>(rows.first) * args.input_stride;
  args.output = output + static_cast<ptrdiff_t>(rows.first) * args.output_stride;
  args.rows = rows.size();
  copy_->run(args);
}

void StridedCopy::Run(const std::byte* input, std::byte* output, Share share) const {
  if (copy_ != nullptr && outer_loops_.empty()) {
    return CopyRows(input, output, share.Of(rows_.rows));
  }
  ForEachStepOfShare(outer_loops_, share, [&](ptrdiff_t input_offset, ptrdiff_t output_offset) {
    if (copy_ != nullptr) {
      return CopyRows(input + input_offset, output + output_offset, {0, rows_.rows});
    }
    transpose_->run({input + input_offset, output + output_offset, matrix_});
  });
}

}  // namespace kernsmith
