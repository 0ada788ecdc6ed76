// Cuts a reduction over any axes into matrices whose rows or columns are reduced.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include "src/kernels/reduce/reduce.h"
#include "src/operators/base/loop_nest.h"
#include "src/operators/base/step.h"

namespace kernsmith {

// Threads share the outputs. Each gets pieces of consecutive ones, so a result never depends on
// them.
class ReductionStep : public Step {
 public:
  Status Run(const StepArgs& args) const final;

 protected:
  static constexpr size_t kLongestPiece = 256;

  ReductionStep(const Shape& shape, std::span<const size_t> axes, DataType input, DataType output);

  // Computes `outputs` results, of which the first starts at `input`.
  virtual void ReducePiece(const std::byte* input, size_t outputs, void* output) const = 0;

  // Of the elements behind one result.
  size_t count() const { return count_; }
  bool is_one_matrix() const { return count_ == size_ && size_ > 0; }

  // The first matrix of a piece, with no output.
  ReduceArgs Matrix(const std::byte* input, size_t outputs, size_t size) const {
    const bool each_row = direction_ == ReduceDirection::kEachRow;
    return {.input = input,
            .rows = each_row ? outputs : size,
            .columns = each_row ? size : outputs,
            .row_stride = row_stride_,
            .direction = direction_,
            .divisor = 1};
  }

  // Calls body(matrix) for each matrix of a piece, in the order of the elements. None reduces more
  // bytes than a 32-bit sum can hold.
  template <class Body>
  void ForEachMatrix(const std::byte* input, size_t outputs, Body body) const {
    constexpr size_t kLongest = size_t{1} << 24;
    const size_t step = direction_ == ReduceDirection::kEachRow ? 1 : row_stride_;
    repeats_.ForEach([&](LoopNest<1>::Offsets offsets) {
      for (size_t first = 0; first < size_; first += kLongest) {
        const size_t start = static_cast<size_t>(offsets[0]) + first * step;
        body(Matrix(input + start * input_bytes_, outputs, std::min(kLongest, size_ - first)));
      }
    });
  }

 private:
  // Strides count the input's elements. A matrix takes the innermost loop of each kind.
  LoopNest<1> kept_;
  LoopNest<1> repeats_;
  ReduceDirection direction_ = ReduceDirection::kEachColumn;
  size_t outputs_ = 0;  // Of one matrix.
  size_t size_ = 0;     // Along its reduced axis.
  size_t row_stride_ = 0;
  size_t count_ = 0;
  size_t input_bytes_;
  size_t output_bytes_;
};

// In plain C++, totals[i] = fold(totals[i], element) for each element of row or column i.
template <class Element, class Total, class Fold>
void FoldMatrix(const ReduceArgs& matrix, Total* __restrict totals, Fold fold) {
  const size_t columns = matrix.columns;
  for (size_t row = 0; row < matrix.rows; ++row) {
    const Element* elements = static_cast<const Element*>(matrix.input) + row * matrix.row_stride;
    if (matrix.direction == ReduceDirection::kEachColumn) {
      for (size_t i = 0; i < columns; ++i) totals[i] = fold(totals[i], elements[i]);
    } else {
      Total total = totals[row];
      for (size_t i = 0; i < columns; ++i) total = fold(total, elements[i]);
      totals[row] = total;
    }
  }
}

}  // namespace kernsmith
