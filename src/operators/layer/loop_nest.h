// Nested loops of any depth that walk an input and an output together.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "kernsmith/types.h"
#include "src/operators/layer/share.h"

namespace kernsmith {

struct Loop {
  size_t size = 1;
  ptrdiff_t input_stride = 0;
  ptrdiff_t output_stride = 0;
};

// Outermost first.
using LoopNest = std::vector<Loop>;

// The strides of a dense tensor whose elements are `element_stride` apart.
std::vector<ptrdiff_t> DenseStrides(const Shape& shape, size_t element_stride);

// The same walk in as few loops as possible: none of size 1, and no two that could be one.
LoopNest Simplify(const LoopNest& loops);

// Removes and returns the innermost loop, or a loop of one step if there is none.
Loop PopInnermost(LoopNest& loops);

// Calls body(input_offset, output_offset) for every step.
template <class Body>
void ForEachStep(std::span<const Loop> loops, const Body& body, ptrdiff_t input_offset = 0,
                 ptrdiff_t output_offset = 0) {
  if (loops.empty()) return body(input_offset, output_offset);
  const Loop loop = loops.front();
  for (ptrdiff_t i = 0; i < static_cast<ptrdiff_t>(loop.size); ++i) {
    ForEachStep(loops.subspan(1), body, input_offset + i * loop.input_stride,
                output_offset + i * loop.output_stride);
  }
}

// The same for one share of the outermost loop.
template <class Body>
void ForEachStepOfShare(std::span<const Loop> loops, Share share, const Body& body) {
  const Loop loop = loops.empty() ? Loop{} : loops.front();
  const ItemRange steps = share.Of(loop.size);
  for (auto i = static_cast<ptrdiff_t>(steps.first); i < static_cast<ptrdiff_t>(steps.end); ++i) {
    ForEachStep(loops.subspan(loops.empty() ? 0 : 1), body, i * loop.input_stride,
                i * loop.output_stride);
  }
}

}  // namespace kernsmith
