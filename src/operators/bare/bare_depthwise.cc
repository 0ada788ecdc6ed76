// Packed: a block for each tile of channels. The last backs up to end with the channels.
// Scratch: a row of padding, then a band of the input if the kernel reads the other sign.

#include <algorithm>
#include <cstring>
#include <memory>
#include <type_traits>
#include <utility>

#include "src/base/errors.h"
#include "src/base/sizes.h"
#include "src/configs/select.h"
#include "src/generated/f32_dwrows.h"
#include "src/generated/qs8_dwrows.h"
#include "src/generated/x8_flip.h"
#include "src/kernels/dwrows/pack.h"
#include "src/operators/bare/work.h"

namespace kernsmith {
namespace {

constexpr size_t kBandRows = 8;

DataType InputTypeOf(const F32DwrowsKernel& /*kernel*/) { return DataType::kFloat32; }
DataType InputTypeOf(const Qs8DwrowsKernel& kernel) { return kernel.input_type; }

F32RowWeights RowWeightsOf(const F32DwrowsKernel& /*kernel*/, const ConvolutionProblem& layer) {
  return {layer.output_channels, static_cast<const float*>(layer.weights),
          static_cast<const float*>(layer.bias)};
}

Qs8RowWeights RowWeightsOf(const Qs8DwrowsKernel& kernel, const ConvolutionProblem& layer) {
  return {.channels = layer.output_channels,
          .taps = static_cast<const int8_t*>(layer.weights),
          .bias = static_cast<const int32_t*>(layer.bias),
          .scales = layer.scales.data(),
          .input_zero_point = Recode(layer.input, kernel.input_type).zero_point};
}

F32DwrowsArgs ArgsOf(const F32DwrowsKernel& /*kernel*/, const ConvolutionProblem& layer) {
  return {.min = layer.output_range.min, .max = layer.output_range.max};
}

Qs8DwrowsArgs ArgsOf(const Qs8DwrowsKernel& kernel, const ConvolutionProblem& layer) {
  const auto [min, max] = layer.output_codes;
  return MakeRowArgs(kernel, RowWeightsOf(kernel, layer),
                     MakeOutputParams(layer.output.zero_point, min, max));
}

template <class Kernel>
class BareDepthwise final : public BareWork {
 public:
  BareDepthwise(OwnedProblem layer, const BatchGeometry& geometry, const Kernel& kernel,
                const KernelChoice& choice)
      : owned_(std::move(layer)),
        image_(geometry.image),
        kernel_(kernel),
        mode_(choice.requantization) {
    const DataType type = InputTypeOf(kernel);
    if (type != DataType::kFloat32) padding_byte_ = Recode(layer_.input, type).zero_point;
    if (type != layer_.input.type) flip_ = &SelectKernel<X8FlipKernel>(choice);
    const size_t flipped_rows =
        flip_ == nullptr ? 0 : (kBandRows - 1) * kernel.stride + kernel.window;
    traits_ = {
        .kernel = &kernel.info,
        .packed_bytes = DivideRoundUp(layer_.output_channels, kernel.channels) * block_bytes_,
        .scratch_bytes = SaturatingProduct({1 + flipped_rows, row_bytes_}),
        .bands = geometry.images * image_bands_};
  }

  Status Pack(const BareKernel::Weights& weights, std::byte* packed) const override {
    KERNSMITH_ASSIGN_OR_RETURN(const ConvolutionProblem layer, WithWeights(layer_, weights, mode_));
    for (size_t first = 0; first < layer.output_channels; first += kernel_.channels) {
      PackRowBlock(kernel_, RowWeightsOf(kernel_, layer), std::min(first, last_block_start_),
                   packed);
      packed += block_bytes_;
    }
    return {};
  }

  void Run(const Buffers& buffers, size_t band, ItemRange /*panels*/) const override {
    const size_t image = band / image_bands_, y = band % image_bands_ * kBandRows;
    const size_t rows = std::min(kBandRows, image_.output_height - y);
    // These count from the top of the padding.
    const size_t first_tap = y * kernel_.stride, begin = std::max(first_tap, image_.pad_top);
    const size_t end = std::min(first_tap + (rows - 1) * kernel_.stride + kernel_.window,
                                image_.pad_top + image_.input_height);
    const size_t height = end > begin ? end - begin : 0;
    std::memset(buffers.scratch, padding_byte_, row_bytes_);
    const std::byte* input =
        height == 0
            ? buffers.scratch
            : buffers.input + (image * image_.input_height + begin - image_.pad_top) * row_bytes_;
    if (flip_ != nullptr && height != 0) {
      flip_->run(height * row_bytes_, reinterpret_cast<const uint8_t*>(input),
                 reinterpret_cast<uint8_t*>(buffers.scratch + row_bytes_));
      input = buffers.scratch + row_bytes_;
    }
    auto args = args_;
    RowWalk& walk = args.walk;
    walk = {.input = input,
            .output = buffers.output +
                      (image * image_.output_height + y) * image_.output_width * pixel_bytes_,
            .padding_row = buffers.scratch,
            .pixel_bytes = pixel_bytes_,
            .input_height = height,
            .input_width = image_.input_width,
            .output_height = rows,
            .output_width = image_.output_width,
            .pad_top = begin - first_tap,
            .pad_left = image_.pad_left,
            .blocks = layer_.output_channels / kernel_.channels,
            .packed = buffers.packed,
            .block_bytes = block_bytes_};
    kernel_.run(args);
    if (layer_.output_channels % kernel_.channels == 0) return;
    walk.input += last_block_start_ * ElementSize(layer_.input.type);
    walk.output += last_block_start_ * ElementSize(layer_.input.type);
    walk.packed += std::exchange(walk.blocks, 1) * block_bytes_;
    kernel_.run(args);
  }

 private:
  OwnedProblem owned_;
  ConvolutionGeometry image_;
  const Kernel& kernel_;
  Requantization mode_;
  const ConvolutionProblem& layer_ = owned_.problem;
  std::conditional_t<std::is_same_v<Kernel, F32DwrowsKernel>, F32DwrowsArgs, Qs8DwrowsArgs> args_ =
      ArgsOf(kernel_, layer_);
  size_t block_bytes_ = RowBlockBytes(kernel_, RowWeightsOf(kernel_, layer_));
  size_t last_block_start_ = layer_.output_channels - kernel_.channels;
  size_t pixel_bytes_ = layer_.output_channels * ElementSize(layer_.input.type);
  size_t row_bytes_ = SaturatingProduct({image_.input_width, pixel_bytes_});
  size_t image_bands_ = DivideRoundUp(image_.output_height, kBandRows);
  int padding_byte_ = 0;
  const X8FlipKernel* flip_ = nullptr;
};

// Of the tiles that the channels fill, the widest of the best ISA.
template <class Kernel>
BareWorkResult MakeDepthwise(OwnedProblem layer, const BatchGeometry& geometry,
                             const KernelChoice& choice) {
  const ConvolutionProblem& problem = layer.problem;
  const Kernel* kernel = SelectKernel<Kernel>(
      choice,
      [&](const Kernel& k) {
        return HasTile(k, problem.window_height, problem.stride_height, 0) &&
               k.channels <= problem.output_channels;
      },
      [](const Kernel& k) { return 1.0 / k.channels; });
  if (kernel == nullptr || problem.window_width != problem.window_height ||
      problem.stride_width != problem.stride_height || problem.dilation_height != 1 ||
      problem.dilation_width != 1 || problem.input_channels != problem.output_channels) {
    return Unsupported(
        "no bare depthwise kernel has this window, stride and number of channels; "
        "use Convolution");
  }
  return std::unique_ptr<const BareWork>(
      std::make_unique<BareDepthwise<Kernel>>(std::move(layer), geometry, *kernel, choice));
}

}  // namespace

[[gnu::cold]] BareWorkResult MakeBareDepthwise(OwnedProblem layer, const BatchGeometry& geometry,
                                               const KernelChoice& choice) {
  return layer.problem.arithmetic == Arithmetic::kFloat
             ? MakeDepthwise<F32DwrowsKernel>(std::move(layer), geometry, choice)
             : MakeDepthwise<Qs8DwrowsKernel>(std::move(layer), geometry, choice);
}

}  // namespace kernsmith
