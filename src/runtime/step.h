// What an operator becomes once it is prepared: immutable work that allocates nothing.
#pragma once

#include <cstddef>
#include <memory>

#include "kernsmith/executor.h"
#include "kernsmith/status.h"
#include "src/kernels/kernel_info.h"

namespace kernsmith {

class LoadBalancer;

struct StepArgs {
  // In the node's order. An input that is absent, or was taken as a constant, is null.
  // Outputs overlap nothing. None is padded, and each is aligned only to its elements.
  const void* const* inputs;
  void* const* outputs;
  // Worker w's scratch is at scratch + w * scratch_stride, on a cache line.
  std::byte* scratch;
  size_t scratch_stride;
  Executor* executor;                // May be null.
  LoadBalancer* balancer = nullptr;  // Over the same threads. Convolutions need it.
  // While profiling, a step made of several layers adds each one's time here. Otherwise null.
  double* layer_seconds = nullptr;
};

class ElementwiseStep;
class ConvolutionLayer;

class Step {
 public:
  virtual ~Step() = default;

  // Several model instances may call this at once.
  virtual void Run(const StepArgs& args) const = 0;

  // The main kernel, or null if plain C++ does the work.
  virtual const KernelInfo* kernel() const { return nullptr; }
  // For each worker.
  virtual size_t scratch_bytes() const { return 0; }
  // For reports; a multiply-add counts as two. Zero stands for one an output element.
  virtual double operations() const { return 0; }

  // Whether the output is the bytes of input 0, so that the two can share memory.
  virtual bool is_copy() const { return false; }
  virtual const ElementwiseStep* AsElementwise() const { return nullptr; }
  // The layer, if the step is a convolution that can run a band of rows at a time.
  virtual const ConvolutionLayer* AsConvolution() const { return nullptr; }
};

// A step with one or two inputs of the output's shape and element size, where output element i
// depends only on each input's element i. The runtime shares it among threads, or runs it in place
// on each band that a convolution has just written.
class ElementwiseStep : public Step {
 public:
  // The output may be either input. With one input, `b` is null.
  virtual void RunElements(size_t count, const void* a, const void* b, void* output) const = 0;

  void Run(const StepArgs& args) const final;
  const ElementwiseStep* AsElementwise() const final { return this; }
  size_t input_count() const { return input_count_; }

 protected:
  ElementwiseStep(size_t input_count, size_t elements, size_t element_size)
      : input_count_(input_count), elements_(elements), element_size_(element_size) {}

 private:
  size_t input_count_;
  size_t elements_;
  size_t element_size_;
};

using StepResult = Result<std::unique_ptr<const Step>>;

template <class Derived, class... Arguments>
StepResult MakeStep(Arguments&&... arguments) {
  return std::unique_ptr<const Step>(new Derived(static_cast<Arguments&&>(arguments)...));
}

// Copies input 0 to the output, unless the runtime lets them share memory.
StepResult MakeCopyStep(size_t bytes);

}  // namespace kernsmith
