// Product and depthwise kernels for a runtime of your own: your memory, your threads, your loop.
#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "kernsmith/convolution.h"
#include "kernsmith/export.h"
#include "kernsmith/lowbit.h"
#include "kernsmith/options.h"
#include "kernsmith/status.h"

namespace kernsmith {

// The best kernel of this CPU for one layer at one size. Only Select allocates. It is immutable, so
// any number of threads may use it at once.
class KERNSMITH_API BareKernel {
 public:
  // What packed weights and scratch must be aligned to.
  static constexpr size_t kAlignment = 64;

  // For a layer of the kind kFullyConnected, whose rows are the pixels of `input`, or kDepthwise,
  // with a window of 3x3 or 5x5, a stride of 1 or 2, no dilation and as many outputs as inputs.
  // Either all is float32, or the activations are 8-bit and the weights int8 with no zero point.
  // `layer.weights` and `layer.bias` are not read.
  static Result<BareKernel> Select(const ConvolutionParams& layer, ImageSize input,
                                   const KernelOptions& options = {});
  // For `rows` rows of float32 times low-bit weights.
  static Result<BareKernel> Select(const LowbitFormat& format, size_t rows,
                                   const KernelOptions& options = {});

  // Give it as `options.kernel` to use the same packed weights at another size.
  const char* name() const;
  // Both are multiples of kAlignment.
  size_t packed_bytes() const;
  size_t scratch_bytes() const;  // For each thread. It may be 0.
  ImageSize output_size() const;
  // The output is cut into this many parts, which can be computed in any order.
  size_t tiles() const;

  struct Weights {
    const void* weights = nullptr;  // As ConvolutionParams or LowbitFormat describes them.
    const void* bias = nullptr;     // Optional: int32 for 8-bit activations, otherwise float32.
    const float* scales = nullptr;  // Only for low-bit weights.
  };

  // Writes packed_bytes() that hold no address, so they can be saved and later mapped anywhere.
  Status Pack(const Weights& weights, std::span<std::byte> packed) const;

  // Fails unless the bytes were packed by this release, for this kernel and for a layer with the
  // same sizes and formats. The weights themselves have no checksum.
  Status Check(std::span<const std::byte> packed) const;

  // Computes the tiles from `first` up to `end`. `input` and `output` are the whole tensors, dense,
  // and must not overlap. It fails as Check does, or on a wrong range or scratch.
  Status Run(std::span<const std::byte> packed, const void* input, void* output, size_t first,
             size_t end, std::span<std::byte> scratch) const;

 private:
  struct State;
  explicit BareKernel(std::shared_ptr<const State> state) : state_(std::move(state)) {}
  std::shared_ptr<const State> state_;
};

}  // namespace kernsmith
