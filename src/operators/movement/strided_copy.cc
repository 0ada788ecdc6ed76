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

void StridedCopy::Run(const std::byte* input, std::byte* output) const {
  ForEachStep(outer_loops_, [&](ptrdiff_t input_offset, ptrdiff_t output_offset) {
    if (transpose_ != nullptr) {
      return transpose_->run({input + input_offset, output + output_offset, matrix_});
    }
    CopyArgs args = rows_;
    args.input = input + input_offset;
    args.output = output + output_offset;
    copy_->run(args);
  });
}

}  // namespace kernsmith
