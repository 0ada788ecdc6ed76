// What a BareKernel does with each kind of layer.
#pragma once

#include <cstddef>
#include <memory>

#include "kernsmith/bare_kernel.h"
#include "src/configs/kernel_choice.h"
#include "src/operators/base/scheduler.h"
#include "src/operators/convolution/geometry.h"
#include "src/operators/convolution/problem.h"

namespace kernsmith {

// The output is a grid of tiles: bands of rows by panels of columns.
class BareWork {
 public:
  struct Traits {
    const KernelInfo* kernel = nullptr;
    size_t packed_bytes = 0;
    size_t scratch_bytes = 0;
    size_t bands = 0;
    size_t panels = 1;
  };

  struct Buffers {
    const std::byte* packed;
    const std::byte* input;
    std::byte* output;
    std::byte* scratch;
  };

  virtual ~BareWork() = default;
  const Traits& traits() const { return traits_; }

  // `packed` holds zeros.
  virtual Status Pack(const BareKernel::Weights& weights, std::byte* packed) const = 0;
  virtual void Run(const Buffers& buffers, size_t band, ItemRange panels) const = 0;

 protected:
  Traits traits_;
};

using BareWorkResult = Result<std::unique_ptr<const BareWork>>;

// `layer` has no weights, and a bias of zeros.
BareWorkResult MakeBareProduct(OwnedProblem layer, size_t rows, const KernelChoice& choice);
BareWorkResult MakeBareDepthwise(OwnedProblem layer, const BatchGeometry& geometry,
                                 const KernelChoice& choice);
BareWorkResult MakeBareLowbit(const LowbitFormat& format, size_t rows, const KernelChoice& choice);

// The layer with these weights. Fails if a sum could pass int32, except in `tflite` mode.
Result<ConvolutionProblem> WithWeights(ConvolutionProblem layer, const BareKernel::Weights& weights,
                                       Requantization mode);

}  // namespace kernsmith
