// Walks a unipass kernel over an image. Nothing here depends on the kernel's arithmetic.
#pragma once

#include <cstddef>
#include <memory>
#include <utility>

#include "kernsmith/status.h"
#include "src/base/buffer.h"
#include "src/kernels/dwconv/packing.h"
#include "src/kernels/dwconv/unipass.h"
#include "src/kernels/kernel_info.h"
#include "src/operators/convolution/algorithm.h"

namespace kernsmith {

// A packed layer, as its plans see it.
struct UnipassLayer {
  struct Axis {
    size_t window = 1;
    size_t stride = 1;
    size_t dilation = 1;

    size_t span() const { return (window - 1) * dilation + 1; }
  };

  size_t input_channels = 0;
  size_t output_channels = 0;
  Axis height;
  Axis width;
  const KernelInfo* kernel = nullptr;
  DataType input_type = DataType::kFloat32;
  size_t channel_tile = 0;
  size_t taps = 0;  // What the kernel reads: the window's, or more with weights of zero.
  UnipassBlocks weights;
  Buffer zero_pixel;  // What a tap outside the image points to.
};

// Leaves to its subclasses only the call of the kernel.
class PackedUnipass : public PackedConvolution {
 public:
  explicit PackedUnipass(UnipassLayer layer) : layer_(std::move(layer)) {}

  DataType input_type() const final { return layer_.input_type; }
  Result<std::unique_ptr<ConvolutionPlan>> Plan(const ConvolutionGeometry& geometry) const final;

  const UnipassLayer& layer() const { return layer_; }
  virtual void RunKernel(const UnipassRow& row) const = 0;

 private:
  UnipassLayer layer_;
};

}  // namespace kernsmith
