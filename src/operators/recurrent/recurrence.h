// LSTMs and plain recurrent layers. src/kernels/recurrent/recurrent_cell.h has the formulas.
//
// The gates' weights stand side by side, so the inputs of many time steps take one product, and
// each step takes one more, of the state.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "src/kernels/recurrent/recurrent_cell.h"
#include "src/operators/base/step.h"
#include "src/operators/recurrent/row_product.h"
#include "src/operators/scratch/scratch_layout.h"

namespace kernsmith {

struct GateParams {
  ConstantArray input_weights;  // [cells, input_size]
  ConstantArray aux_weights;    // [cells, aux_size], for a second float input.
  ConstantArray state_weights;  // [cells, output_size], or [cells] if they are diagonal.
  ConstantArray bias;           // [cells], like the next two.
  ConstantArray peephole;
  ConstantArray norm_scale;
  // In tflite mode, the scale of the int16 sum that layer normalization reads.
  float sum_scale = 0;
};

// No size is 0 but `aux_size`. What one gate has, all have; but the candidate has no peephole.
struct RecurrentParams {
  size_t input_size = 0;
  size_t aux_size = 0;
  size_t cells = 0;
  size_t output_size = 0;         // `cells`, unless there is a projection.
  std::vector<GateParams> gates;  // In the order of Gate: 1, 3 or 4.
  bool diagonal = false;
  ConstantArray projection_weights;  // [output_size, cells]
  ConstantArray projection_bias;

  bool uses_tanh = true;
  Activation activation = Activation::kNone;  // Unless it uses tanh.
  float cell_clip = 0;                        // 0 for none, like the next.
  float projection_clip = 0;

  // All float32; or, for an LSTM, int8 or int16 with an int16 cell. The state is the last output.
  TensorFormat input, output, cell;
  TensorFormat hidden;  // What the projection reads.

  // Any sizes run, and these run best.
  size_t expected_batch = 1;
  size_t expected_steps = 1;
};

// The rows of a batch of sequences. Strides are in bytes.
template <class Byte>
struct SequenceRows {
  Byte* first = nullptr;
  ptrdiff_t item_stride = 0;
  ptrdiff_t step_stride = 0;

  Byte* row(size_t item, size_t step) const {
    return first + static_cast<ptrdiff_t>(item) * item_stride +
           static_cast<ptrdiff_t>(step) * step_stride;
  }
};

// A layer with its weights packed. This class walks through time; a subclass does the arithmetic.
class Recurrence {
 public:
  struct Sequences {
    size_t steps = 0;
    SequenceRows<const std::byte> input, aux;
    SequenceRows<std::byte> output;
    std::byte* state = nullptr;  // [batch, output_size]
    std::byte* cell = nullptr;   // [batch, cells]
  };

  static Result<std::shared_ptr<const Recurrence>> Pack(const RecurrentParams& params,
                                                        const KernelChoice& choice);
  virtual ~Recurrence() = default;

  // Runs these items of the batch from the state that they have, and leaves the last state there.
  void Run(const Sequences& sequences, ItemRange items, std::byte* scratch) const;

  virtual const KernelInfo* kernel() const { return nullptr; }
  size_t scratch_bytes() const { return layout_.bytes(); }
  size_t input_row_bytes() const { return input_row_bytes_; }
  size_t aux_row_bytes() const { return aux_row_bytes_; }
  size_t output_row_bytes() const { return output_row_bytes_; }
  double multiply_adds_per_row() const { return multiply_adds_; }

 protected:
  // A few items, which go through time together.
  struct Group {
    size_t items;
    std::byte* state;
    std::byte* cell;
  };

  explicit Recurrence(const RecurrentParams& params);

  // The product with one matrix from each gate.
  RowProductParams GateProduct(const RecurrentParams& params, ConstantArray GateParams::* matrix,
                               size_t stride) const;
  RowProductParams Projection(const RecurrentParams& params) const;

  virtual void Begin(const Group& /*group*/, std::byte* /*scratch*/) const {}
  // Keeps in the scratch what these dense rows add to the gates.
  virtual void MultiplyInputs(size_t rows, const void* input, const void* aux,
                              std::byte* scratch) const = 0;
  // One time step, whose inputs were the rows from `first_row` on.
  virtual void Advance(const Group& group, size_t first_row, std::byte* scratch) const = 0;
  virtual void End(const Group& /*group*/, std::byte* /*scratch*/) const {}

  const size_t most_items_;  // In a group.
  const size_t most_rows_;   // For MultiplyInputs.
  ScratchLayout layout_;

 private:
  size_t input_row_bytes_, aux_row_bytes_, output_row_bytes_, cell_row_bytes_;
  ScratchArray<std::byte> inputs_, aux_inputs_;
  double multiply_adds_;
};

// One layer's way through the sequences, and which of the step's operands it uses.
struct RecurrentPass {
  std::shared_ptr<const Recurrence> layer;
  bool backward = false;
  size_t input = 0;
  size_t aux = 0;  // Unused if the layer has no weights for it, as `cell` is by an RNN.
  size_t state = 0;
  size_t cell = 0;
  // Passes that share an output write their rows side by side, in order.
  size_t output = 0;
};

struct SequenceShape {
  size_t batch = 1;
  size_t steps = 1;
  bool time_major = false;  // [steps, batch, size] and not [batch, steps, size].
};

// Threads share the items of the batch, and the passes.
StepResult PlanRecurrence(const SequenceShape& shape, std::vector<RecurrentPass> passes);

}  // namespace kernsmith
