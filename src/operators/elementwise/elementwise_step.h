// A formula on tensors that broadcast. Every elementwise operator is planned as one of these.
//
// It runs a block of elements at a time, so the values between its inputs and its result stay in a
// few small buffers on the stack.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "kernsmith/types.h"
#include "src/operators/base/step.h"
#include "src/operators/elementwise/broadcast.h"
#include "src/operators/elementwise/formula.h"

namespace kernsmith {

// `inputs` has a shape for each input of the formula, which broadcasts to `output`.
StepResult PlanElementwise(Formula formula, std::vector<Shape> inputs, Shape output,
                           const KernelChoice& choice);

class ElementwiseStep final : public Step {
 public:
  ElementwiseStep(Formula formula, std::vector<Shape> inputs, Shape output);

  Status Run(const StepArgs& args) const override;
  const KernelInfo* kernel() const override;
  bool MayOverwrite(size_t input) const override;
  const ElementwiseStep* AsElementwise() const override { return this; }

  // Computes these elements into `output`, which points at the first of them. The inputs are whole
  // tensors, except that a null one, which MayOverwrite must allow, is read from `output`.
  // Returns why the formula refuses a value, or null.
  const char* RunElements(ItemRange elements, const void* const* inputs, void* output) const;

  const Formula& formula() const { return formula_; }
  const std::vector<Shape>& input_shapes() const { return input_shapes_; }
  const Shape& output_shape() const { return output_shape_; }
  size_t element_bytes() const { return formula_.values.back().bytes; }

 private:
  // Where a value of the formula is while a block runs.
  struct Place {
    std::optional<Broadcast> operand;  // Unless it is a call.
    size_t buffer = 0;                 // If it is expanded, or is a call but not the last.
    unsigned scalars = 0;              // Of a call's arguments.
  };

  void PlaceOperands(size_t most_per_block);
  size_t AssignBuffers();

  Formula formula_;
  std::vector<Shape> input_shapes_;
  Shape output_shape_;
  std::vector<Place> places_;
  size_t count_;
  size_t line_;  // No block crosses a multiple of this.
  size_t block_;
  size_t buffer_bytes_ = 0;
  Cost cost_ = 0;
};

}  // namespace kernsmith
