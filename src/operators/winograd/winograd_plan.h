// Running a layer with transformed weights on one size of image.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "kernsmith/status.h"
#include "src/base/buffer.h"
#include "src/kernels/lowbit/lowbit_quantize.h"
#include "src/kernels/winograd/winograd_input.h"
#include "src/kernels/winograd/winograd_output.h"
#include "src/operators/convolution/algorithm.h"
#include "src/operators/matmul/plan.h"

namespace kernsmith {

// A layer's kernels, and how its work is cut so that it stays in the caches.
struct WinogradScheme {
  const WinogradInputKernel* input = nullptr;
  const WinogradOutputKernel* output = nullptr;
  size_t input_channels = 0;
  size_t output_channels = 0;
  size_t block_tiles = 0;  // The most tiles that are transformed together: the rows of a product.
  size_t strip_channels = 0;  // The output channels of one product.

  size_t tile() const { return input->tile; }
};

// What is kept of a layer after packing.
struct WinogradLayer {
  WinogradScheme scheme;
  const KernelInfo* reported_kernel = nullptr;
  size_t input_bytes = 0;  // Of an element, as the input kernel reads it.
  size_t output_bytes = 0;
  // The members that are the same in every call.
  WinogradInputArgs input_args = {};
  WinogradOutputArgs output_args = {};
  // A hybrid layer first quantizes the rows that it reads.
  const LowbitQuantizeKernel* quantize = nullptr;
  bool symmetric = false;
  Buffer planes;
  std::vector<MatMulPlan> products;  // For each strip, one for each position.
};

// The plan refers to `layer`.
std::unique_ptr<ConvolutionPlan> PlanWinograd(const WinogradLayer& layer,
                                              const ConvolutionGeometry& geometry);

}  // namespace kernsmith
