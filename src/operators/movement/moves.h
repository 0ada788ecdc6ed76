// The copy primitive: a step that is a list of copies from one view to another.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "kernsmith/types.h"
#include "src/configs/kernel_choice.h"
#include "src/operators/base/step.h"
#include "src/operators/movement/strided_copy.h"
#include "src/operators/movement/view.h"

namespace kernsmith {

// The bytes of the element that means 0, which for codes is the zero point.
uint64_t ZeroElement(const TensorFormat& format);

// The views have one shape, and `to` names no element twice.
StridedCopy CopyBetween(const View& from, const View& to, size_t element_bytes,
                        const KernelChoice& choice);

struct Move {
  // Sources besides the inputs: what earlier moves have written to output 0, and a ZeroElement.
  static constexpr size_t kOutput = SIZE_MAX, kZero = SIZE_MAX - 1;

  size_t source;
  View from;
  View to;
  size_t output = 0;
};

// Sets all of output 0 to the first element of `source`.
inline Move FillMove(size_t source, const Shape& shape) {
  return {source, RepeatedView(shape), WholeView(shape)};
}

// Makes the moves in order. There is at least one, and together they write all of every output.
StepResult PlanMoves(std::span<const Move> moves, const TensorFormat& format,
                     const KernelChoice& choice);

// Copies view i of one input, by default the first, to output i.
StepResult PlanViews(std::span<const View> views, DataType type, const KernelChoice& choice,
                     size_t input = 0);

}  // namespace kernsmith
