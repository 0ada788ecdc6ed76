// The contract between the convolution front end and the algorithms behind it.
//
// An algorithm estimates its cost, packs once, plans for each input size, and then computes tiles.
// The front end validates, derives scales, resolves padding, chooses from the table in
// algorithms.cc, and deals with batches, threads and bands.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>

#include "kernsmith/status.h"
#include "kernsmith/types.h"
#include "src/base/quantization.h"
#include "src/base/sizes.h"
#include "src/configs/kernel_choice.h"
#include "src/kernels/kernel_info.h"
#include "src/kernels/requantize/channel_scale.h"
#include "src/operators/base/scheduler.h"

namespace kernsmith {

enum class Arithmetic {
  kQuantized,  // 8-bit input and output, int8 weights, int32 bias.
  kInt16,      // int16 input and output, int8 weights, int64 bias.
  kFloat,
  kHybrid,  // Float input, output and bias, int8 weights. Never depthwise.
};

// A validated layer. Its pointers are valid only while packing, and aligned to their types.
struct ConvolutionProblem {
  Arithmetic arithmetic = Arithmetic::kQuantized;
  // Depthwise weights are [height, width, O]; the others [O, height, width, I / groups].
  bool depthwise = false;
  size_t groups = 1;  // 1 if depthwise.
  size_t input_channels = 0;
  size_t output_channels = 0;
  size_t window_height = 1;
  size_t window_width = 1;
  size_t stride_height = 1;
  size_t stride_width = 1;
  size_t dilation_height = 1;
  size_t dilation_width = 1;

  const void* weights = nullptr;  // int8 or float.
  const void* bias = nullptr;     // One an output channel. Never null.

  // kQuantized and kInt16. Recode(input, the kernel's type) gives the zero point that the kernel
  // sees.
  TensorFormat input;
  TensorFormat output;
  CodeRange output_codes = {};
  int32_t weight_zero_point = 0;         // -128 to 127.
  std::span<const ChannelScale> scales;  // One an output channel.
  // No vector kernel has its arithmetic. Either a kQuantized sum may pass int32, or a kInt16 layer
  // in `tflite` mode had an int32 bias, and so is requantized as an 8-bit one is.
  bool needs_plain_sums = false;

  // kFloat and kHybrid.
  FloatRange output_range = {};
  std::span<const float> weight_scales;  // kHybrid: one an output channel.
  bool symmetric_input = true;           // kHybrid: its codes have the zero point 0.

  // The products in one output.
  size_t depth() const {
    return SaturatingProduct(
        {window_height, window_width, depthwise ? 1 : input_channels / groups});
  }
  size_t weight_count() const { return SaturatingProduct({output_channels, depth()}); }
  size_t weight_bytes() const {
    return weight_count() * (arithmetic == Arithmetic::kFloat ? sizeof(float) : 1);
  }

  // What may be kept after packing.
  ConvolutionProblem WithoutArrays() const {
    ConvolutionProblem kept = *this;
    kept.weights = kept.bias = nullptr;
    kept.scales = {};
    kept.weight_scales = {};
    return kept;
  }
};

// One image. Output (y, x) has its first tap at input (y * stride - pad_top, x * stride -
// pad_left). A tap outside the input, on any side and by any distance, reads the number 0.
// No size is 0. Where every output reads just its own pixel, a batch arrives as one tall image,
// and a fully connected layer's rows as an image of width 1.
struct ConvolutionGeometry {
  size_t input_height = 1;
  size_t input_width = 1;
  size_t output_height = 1;
  size_t output_width = 1;
  size_t pad_top = 0;
  size_t pad_left = 0;
};

// A non-empty part of one image's output. Rows are dense: width times all the channels.
struct ConvolutionTile {
  // Input row `first_input_row`. Only the image rows from the first tap of the tile's row
  // groups to their last are sure to be there: touch no others. For kHybrid it is always the whole
  // image.
  const void* input = nullptr;
  size_t first_input_row = 0;
  // Output row `row_begin`, channel 0.
  void* output = nullptr;
  size_t row_begin = 0;
  size_t row_end = 0;
  // Multiples of the plan's channel_step, or the number of output channels.
  size_t channel_begin = 0;
  size_t channel_end = 0;
  // The plan's scratch_bytes, on a cache line. Nothing in it survives from one call to the next.
  void* scratch = nullptr;
};

// Immutable: several threads run tiles of one plan at once.
class ConvolutionPlan {
 public:
  struct Traits {
    const KernelInfo* kernel = nullptr;  // Null if plain C++ does the work.
    size_t scratch_bytes = 0;
    // The granule in which output channels can be shared among threads; 0 if they cannot.
    size_t channel_step = 0;
    // Tiles whose number of rows is a multiple of this waste no work.
    size_t row_step = 1;
    // The image's output rows are computed in groups of this many. A tile that has part of a group
    // may read the input of all of it.
    size_t row_group = 1;
  };

  virtual ~ConvolutionPlan() = default;
  virtual Traits traits() const = 0;
  virtual void Run(const ConvolutionTile& tile) const = 0;
};

// Packed weights. Immutable, and outlives its plans.
class PackedConvolution {
 public:
  virtual ~PackedConvolution() = default;
  // The element type that its kernels read. The front end converts if the tensor's differs.
  virtual DataType input_type() const = 0;
  virtual Result<std::unique_ptr<ConvolutionPlan>> Plan(const ConvolutionGeometry&) const = 0;
};

using PackedResult = Result<std::unique_ptr<PackedConvolution>>;

template <class Derived, class... Arguments>
PackedResult MakePacked(Arguments&&... arguments) {
  return std::unique_ptr<PackedConvolution>(new Derived(std::forward<Arguments>(arguments)...));
}

struct ConvolutionEstimate {
  Cost cost = 0;  // Of one image, on one thread. It is only compared with other algorithms'.
  size_t packed_bytes = 0;
  bool is_forced = false;  // It would run the choice's forced kernel.
};

// An algorithm's two entry points. `expected` is the geometry at which it should be fastest.
//
// The first allocates nothing large, and gives nothing for a layer that the algorithm cannot do.
using EstimateConvolution = std::optional<ConvolutionEstimate>(const ConvolutionProblem& problem,
                                                               const ConvolutionGeometry& expected,
                                                               const KernelChoice& choice);
// The second may still decline, with a null pointer, once it has seen the weights' values.
using PackConvolution = PackedResult(const ConvolutionProblem& problem,
                                     const ConvolutionGeometry& expected,
                                     const KernelChoice& choice);

}  // namespace kernsmith
