// A step that maps each row along the last axis to a row of the same length.
#pragma once

#include <cstddef>

#include "src/base/sizes.h"
#include "src/operators/base/shapes.h"
#include "src/operators/base/step.h"

namespace kernsmith {

class RowStep : public Step {
 public:
  Status Run(const StepArgs& args) const final {
    const Cost cost = static_cast<double>(rows_ * columns_) * element_cost_;
    args.scheduler.Run(
        columns_ == 0 ? 0 : rows_, cost, [&](ItemRange rows, std::byte* /*scratch*/) {
          RunRows(args.input() + rows.begin * columns_ * input_bytes_,
                  args.output() + rows.begin * columns_ * output_bytes_, rows.size());
        });
    return {};
  }

  bool MayOverwrite(size_t input) const override {
    return input == 0 && input_bytes_ == output_bytes_;
  }

 protected:
  // The shape has an axis.
  RowStep(const Shape& shape, DataType input, DataType output, Cost element_cost)
      : rows_(ViewFromAxis(shape, shape.size() - 1).outer),
        columns_(shape.back()),
        input_bytes_(ElementSize(input)),
        output_bytes_(ElementSize(output)),
        element_cost_(element_cost) {}

  virtual void RunRows(const void* input, void* output, size_t rows) const = 0;

  size_t columns() const { return columns_; }

 private:
  size_t rows_;
  size_t columns_;
  size_t input_bytes_;
  size_t output_bytes_;
  Cost element_cost_;
};

}  // namespace kernsmith
