// A convolution, packed and planned for one input size: what Convolution and models both run.
#pragma once

#include <cstddef>
#include <memory>

#include "kernsmith/convolution.h"
#include "src/operators/convolution/algorithm.h"

namespace kernsmith {

class LoadBalancer;
struct X8FlipKernel;

struct RowRange {
  size_t begin = 0;
  size_t end = 0;

  size_t size() const { return end - begin; }
};

// Every window size, stride and dilation must be at least 1.
Result<ImageSize> ConvolutionOutputSize(const ConvolutionParams& params, ImageSize input);

// How many of the available threads are worth using for work of this ConvolutionLayer::cost.
size_t UsefulWorkers(double cost, size_t available);

// Immutable, so any number of threads may run it at once.
class ConvolutionLayer {
 public:
  static Result<ConvolutionLayer> Create(const ConvolutionParams& params, ImageSize input,
                                         const KernelChoice& choice);

  // The same packed weights, planned for another size.
  Result<ConvolutionLayer> Resized(ImageSize input) const;

  ImageSize input_size() const { return input_; }
  ImageSize output_size() const { return output_; }
  size_t input_row_bytes() const { return input_row_bytes_; }
  size_t output_row_bytes() const { return output_row_bytes_; }
  size_t row_step() const { return traits_.row_step; }
  const KernelInfo* kernel() const { return traits_.kernel; }
  size_t scratch_bytes() const { return scratch_bytes_; }  // For each worker.
  size_t weight_bytes() const;
  double multiply_adds() const;
  // The time that it takes, roughly, in 8-bit multiply-adds of a large GEMM.
  double cost() const { return cost_; }

  // Worker w's scratch is at scratch + w * scratch_stride, on a cache line.
  void Run(const void* input, void* output, std::byte* scratch, size_t scratch_stride,
           LoadBalancer& threads) const;

  // Whether Run would give each of this many workers some of the channels, not some of the rows.
  bool SplitsByChannels(size_t workers) const;

  // Whether RunRows works on part of an image. A hybrid layer scales by all of it.
  bool runs_in_bands() const { return arithmetic_ != Arithmetic::kHybrid; }
  // The rows of an image that these output rows read. Empty if they read only padding.
  RowRange InputRows(RowRange output) const;
  // The most that any `output_rows` consecutive rows read.
  size_t MostInputRows(size_t output_rows) const;
  // Computes rows of one image. `input` is its row `first_input_row`, `output` row `rows.begin`.
  void RunRows(const void* input, size_t first_input_row, void* output, RowRange rows,
               std::byte* scratch) const;

 private:
  ConvolutionLayer() = default;

  Status SetGeometry(ImageSize input);
  Status Plan();
  void RunTile(const ConvolutionTile& tile) const;

  ConvolutionParams params_;  // Without its weights, scales and bias.
  Arithmetic arithmetic_ = Arithmetic::kFloat;
  std::shared_ptr<const PackedConvolution> packed_;
  // Set if the kernel reads the other 8-bit type. The input is then flipped a band at a time.
  const X8FlipKernel* flip_ = nullptr;

  ImageSize input_, output_;
  // The plan's view of the batch, in which a pointwise layer's images make a single tall one.
  size_t images_ = 0;
  ConvolutionGeometry geometry_;
  size_t input_row_bytes_ = 0, output_row_bytes_ = 0;
  std::shared_ptr<const ConvolutionPlan> plan_;
  ConvolutionPlan::Traits traits_;
  size_t flip_band_rows_ = 0;
  size_t scratch_bytes_ = 0;
  double cost_ = 0;
};

}  // namespace kernsmith
