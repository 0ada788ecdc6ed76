// SVDF: each filter keeps its last few responses to the input, and weighs them over time.
//
//   state[f] = (state[f][1], ..., state[f][memory - 1], input . feature_weights[f])
//   output[u] = activation(bias[u] + the sum, over unit u's filters, of state[f] . time_weights[f])
#pragma once

#include <cstddef>
#include <memory>

#include "src/operators/base/step.h"
#include "src/operators/recurrent/row_product.h"

namespace kernsmith {

// No size is 0.
struct SvdfParams {
  size_t input_size = 0;
  size_t units = 0;
  size_t rank = 0;  // Filters in each unit.
  size_t memory = 0;
  ConstantArray feature_weights;  // [units * rank, input_size]
  ConstantArray time_weights;     // [units * rank, memory]
  ConstantArray bias;             // [units], or absent.
  Activation activation = Activation::kNone;

  // All float32; or int8, with a state of int16 whose zero point is 0.
  TensorFormat input, output, state;
  size_t expected_batch = 1;
};

class Svdf {
 public:
  static Result<std::shared_ptr<const Svdf>> Pack(const SvdfParams& params,
                                                  const KernelChoice& choice);
  virtual ~Svdf() = default;

  virtual size_t scratch_bytes() const = 0;
  virtual double multiply_adds_per_item() const = 0;
  // The pointers are those of the whole batch.
  virtual void Run(ItemRange items, const void* input, void* state, void* output,
                   std::byte* scratch) const = 0;
};

// Input 0 is [batch, input_size], and input `state` a variable of [batch, units * rank * memory].
StepResult PlanSvdf(std::shared_ptr<const Svdf> layer, size_t batch, size_t state);

}  // namespace kernsmith
