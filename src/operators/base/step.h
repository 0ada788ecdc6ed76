// A step is an operation planned for certain shapes: immutable work that allocates nothing.
//
// Every function named Plan... under src/operators returns one. It may assume shapes that the
// matching ...OutputShape function, or its caller, has accepted.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <utility>

#include "kernsmith/status.h"
#include "src/kernels/kernel_info.h"
#include "src/operators/base/scheduler.h"

namespace kernsmith {

struct StepArgs {
  // In the operator's order; null for an input that is absent. Outputs overlap nothing, unless the
  // step allows it. None is padded, and each is aligned only to its elements.
  const void* const* inputs;
  void* const* outputs;
  Scheduler& scheduler;  // It has the step's scratch_bytes for each worker.
  // While profiling, a step that does several nodes' work adds each one's time here.
  double* node_seconds = nullptr;

  template <class T = std::byte>
  const T* input(size_t i = 0) const {
    return static_cast<const T*>(inputs[i]);
  }
  // An input that is a variable, which the step may change.
  template <class T = std::byte>
  T* variable(size_t i) const {
    return const_cast<T*>(input<T>(i));
  }
  template <class T = std::byte>
  T* output(size_t i = 0) const {
    return static_cast<T*>(outputs[i]);
  }
};

class BandedStep;
class ElementwiseStep;  // In src/operators/elementwise.

class Step {
 public:
  virtual ~Step() = default;

  // Several threads may call this at once, each with its own arguments. It fails only on values
  // that it cannot take, such as an index out of range.
  virtual Status Run(const StepArgs& args) const = 0;

  // The main kernel, or null if plain C++ does the work.
  virtual const KernelInfo* kernel() const { return nullptr; }
  // For each worker.
  virtual size_t scratch_bytes() const { return 0; }
  // For reports and budgets; a multiply-add counts as two. Zero stands for one an output element.
  virtual double operations() const { return 0; }

  // What a step may offer to the memory plan and to fusion.

  // Its output is the bytes of input 0, so the two can be one and the step dropped.
  virtual bool is_copy() const { return false; }
  // An output that is one run of an input's bytes may be given that very memory, and so may an
  // input that becomes one run of output 0. The step then leaves those bytes alone.
  struct Part {
    size_t whole;   // Which input, or which output.
    size_t offset;  // In bytes.
  };
  virtual std::optional<Part> OutputAsPart(size_t /*output*/) const { return {}; }
  virtual std::optional<Part> InputAsPart(size_t /*input*/) const { return {}; }
  // Output 0 may be the very memory of this input.
  virtual bool MayOverwrite(size_t /*input*/) const { return false; }
  virtual const ElementwiseStep* AsElementwise() const { return nullptr; }
  virtual const BandedStep* AsBanded() const { return nullptr; }
};

using StepResult = Result<std::unique_ptr<const Step>>;

template <class Derived, class... Arguments>
StepResult MakeStep(Arguments&&... arguments) {
  return std::unique_ptr<const Step>(new Derived(std::forward<Arguments>(arguments)...));
}

// Copies input 0 to the output.
StepResult PlanCopy(size_t bytes);

// A product, or any other step, that can compute a band of its output's rows from a band of the
// rows of input 0, its only input. A chain can start at one.
class BandedStep : public Step {
 public:
  struct Rows {
    size_t images = 1;
    size_t input = 0;  // In each image.
    size_t output = 0;
    size_t input_bytes = 0;  // Of one row.
    size_t output_bytes = 0;
    size_t step = 1;          // Bands of a multiple of this many rows waste no work.
    size_t weight_bytes = 0;  // What every band reads again.
    Cost cost = 0;            // Of all the images.
  };

  virtual Rows rows() const = 0;
  // The rows of an image that these output rows read. Empty if they read only padding.
  virtual ItemRange InputRows(ItemRange output) const { return output; }
  // The most that so many consecutive output rows read.
  virtual size_t MostInputRows(size_t output_rows) const { return output_rows; }
  // Whether this many workers would do better with some of the channels each than with some rows.
  virtual bool SplitsByChannels(size_t /*workers*/) const { return false; }
  // Computes rows of one image. `input` is its row `first_input_row`, `output` row `band.begin`.
  virtual void RunBand(const void* input, size_t first_input_row, void* output, ItemRange band,
                       std::byte* scratch) const = 0;

  const BandedStep* AsBanded() const override { return this; }
};

}  // namespace kernsmith
