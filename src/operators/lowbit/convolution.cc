#include "src/operators/lowbit/convolution.h"

#include <algorithm>
#include <cstring>
#include <memory>
#include <numeric>
#include <utility>
#include <vector>

#include "src/base/errors.h"
#include "src/base/sizes.h"
#include "src/operators/lowbit/product.h"

namespace kernsmith {
namespace {

// Windows are gathered a few at a time, so that they are still near when they are read.
constexpr size_t kGatheredBytes = size_t{64} << 10;

struct Layer {
  ConvolutionProblem problem;  // Without its pointers.
  LowbitProduct product;       // A matrix for each group.
  std::vector<float> bias;
};

// The codes of an image's rows, from `first_row` on.
struct ImageCodes {
  const std::byte* codes;
  size_t first_row;
  RowQuantization quantization;
};

class LowbitPlan final : public ConvolutionPlan {
 public:
  LowbitPlan(const Layer& layer, const ConvolutionGeometry& geometry)
      : layer_(layer), problem_(layer.problem), product_(layer.product), image_(geometry) {}

  Traits traits() const override {
    const LowbitGemmKernel& kernel = product_.kernel(band_pixels_);
    return {
        .kernel = &kernel.info,
        .scratch_bytes =
            SaturatingSum(codes_bytes_, in_place_ ? 0 : band_pixels_ * product_.row_bytes()),
        .channel_step = problem_.groups == 1 ? size_t{kernel.layout.columns} : 0,
        .row_step = kernel.rows / std::gcd(size_t{kernel.rows}, image_.output_width),
    };
  }

  void Run(const ConvolutionTile& tile) const override {
    const ImageCodes image = Quantize(tile);
    std::byte* gathered = static_cast<std::byte*>(tile.scratch) + codes_bytes_;
    const size_t first = tile.row_begin * image_.output_width;
    const size_t end = tile.row_end * image_.output_width;
    const size_t columns = product_.columns();
    LowbitOperands operands = {.output_stride = problem_.output_channels,
                               .min = problem_.output_range.min,
                               .max = problem_.output_range.max};
    for (size_t pixel = first; pixel < end; pixel += band_pixels_) {
      operands.rows = std::min(band_pixels_, end - pixel);
      for (size_t group = 0; group < problem_.groups; ++group) {
        LowbitCodes codes = {gathered, product_.row_bytes(), &image.quantization, 0};
        if (in_place_) {
          codes.first = image.codes + (pixel - first) * pixel_bytes_ + group * tap_bytes_;
          codes.stride = pixel_bytes_;
        } else {
          GatherWindows(image, {pixel, pixel + operands.rows}, group, gathered);
        }
        operands.matrix = group;
        operands.addend = &layer_.bias[group * columns];
        operands.output = static_cast<float*>(tile.output) +
                          (pixel - first) * operands.output_stride + group * columns;
        product_.MultiplyCodes(codes, operands,
                               {tile.channel_begin, std::min(tile.channel_end, columns)});
      }
    }
  }

 private:
  // The range is the whole image's, but only the rows that the tile reads are converted.
  ImageCodes Quantize(const ConvolutionTile& tile) const {
    const auto clip = [&](uint64_t padded_row) {
      const uint64_t row = std::max<uint64_t>(padded_row, image_.pad_top) - image_.pad_top;
      return static_cast<size_t>(std::min<uint64_t>(row, image_.input_height));
    };
    const uint64_t stride = problem_.stride_height, dilation = problem_.dilation_height;
    const size_t first = clip(tile.row_begin * stride);
    const size_t end =
        clip((tile.row_end - 1) * stride + (problem_.window_height - 1) * dilation + 1);
    const size_t row_size = image_.input_width * problem_.input_channels;
    return {static_cast<const std::byte*>(tile.scratch), first,
            product_.quantizer().run({.input = static_cast<const float*>(tile.input),
                                      .count = image_.input_height * row_size,
                                      .begin = first * row_size,
                                      .end = end * row_size,
                                      .symmetric = problem_.symmetric_input,
                                      .type = product_.code_type(),
                                      .codes = tile.scratch})};
  }

  // Makes each output pixel's window a row of the product.
  void GatherWindows(const ImageCodes& image, ItemRange pixels, size_t group,
                     std::byte* rows) const {
    const size_t line_bytes = problem_.window_width * tap_bytes_;
    size_t y = pixels.begin / image_.output_width, x = pixels.begin % image_.output_width;
    for (size_t i = 0; i < pixels.size(); ++i, rows += product_.row_bytes()) {
      // A position in the padding before the image wraps round, to far beyond it.
      uint64_t row = uint64_t{y} * problem_.stride_height - image_.pad_top;
      const uint64_t column = uint64_t{x} * problem_.stride_width - image_.pad_left;
      for (size_t line = 0; line < problem_.window_height;
           ++line, row += problem_.dilation_height) {
        std::byte* target = rows + line * line_bytes;
        if (row >= image_.input_height) {
          FillWithZeros(image, target, line_bytes);
          continue;
        }
        const size_t row_start = static_cast<size_t>(row - image.first_row) * image_.input_width;
        GatherLine(image, image.codes + row_start * pixel_bytes_ + group * tap_bytes_, column,
                   target);
      }
      if (++x == image_.output_width) {
        x = 0;
        ++y;
      }
    }
  }

  void GatherLine(const ImageCodes& image, const std::byte* row, uint64_t column,
                  std::byte* target) const {
    const size_t width = image_.input_width, taps = problem_.window_width;
    if (taps_adjoin_ && column < width && taps <= width - column) {
      std::memcpy(target, row + column * pixel_bytes_, taps * tap_bytes_);
      return;
    }
    for (size_t tap = 0; tap < taps;
         ++tap, column += problem_.dilation_width, target += tap_bytes_) {
      if (column < width) {
        std::memcpy(target, row + column * pixel_bytes_, tap_bytes_);
      } else {
        FillWithZeros(image, target, tap_bytes_);
      }
    }
  }

  // The zero point of int16 codes is 0, so one byte serves every type.
  static void FillWithZeros(const ImageCodes& image, std::byte* target, size_t bytes) {
    std::memset(target, static_cast<uint8_t>(image.quantization.zero_point), bytes);
  }

  bool ReadsOwnPixels() const {
    return problem_.window_height == 1 && problem_.window_width == 1 &&
           problem_.stride_height == 1 && problem_.stride_width == 1 &&
           image_.output_height == image_.input_height &&
           image_.output_width == image_.input_width && image_.pad_top == 0 && image_.pad_left == 0;
  }

  size_t BandPixels() const {
    constexpr size_t kLeastTiles = 16;  // Or fetching the weights again costs more.
    const size_t mr = product_.kernel(product_.band_rows()).rows;
    const size_t near = std::max(kGatheredBytes / product_.row_bytes() / mr, kLeastTiles) * mr;
    return std::min({near, product_.band_rows(),
                     SaturatingProduct({image_.output_height, image_.output_width})});
  }

  const Layer& layer_;
  const ConvolutionProblem& problem_;
  const LowbitProduct& product_;
  ConvolutionGeometry image_;
  bool in_place_ = ReadsOwnPixels();
  bool taps_adjoin_ = problem_.groups == 1 && problem_.dilation_width == 1;
  size_t pixel_bytes_ = problem_.input_channels * ElementSize(product_.code_type());
  size_t tap_bytes_ = pixel_bytes_ / problem_.groups;
  // Both the quantizer and the kernel round up, by less than a line.
  size_t codes_bytes_ =
      RoundUp(image_.input_height * image_.input_width * pixel_bytes_, kCacheLineBytes) +
      kCacheLineBytes;
  size_t band_pixels_ = BandPixels();
};

class PackedLowbit final : public PackedConvolution {
 public:
  explicit PackedLowbit(Layer layer) : layer_(std::move(layer)) {}

  DataType input_type() const override { return DataType::kFloat32; }

  Result<std::unique_ptr<ConvolutionPlan>> Plan(
      const ConvolutionGeometry& geometry) const override {
    return std::unique_ptr<ConvolutionPlan>(std::make_unique<LowbitPlan>(layer_, geometry));
  }

 private:
  Layer layer_;
};

LowbitWeights WeightsOf(const ConvolutionProblem& problem) {
  return {.matrices = problem.groups,
          .columns = problem.output_channels / problem.groups,
          .depth = problem.depth(),
          .codes = problem.weights,
          .scales = problem.weight_scales};
}

}  // namespace

size_t LowbitConvolutionBytes(const ConvolutionProblem& problem, const KernelChoice& choice) {
  return LowbitProduct(WeightsOf(problem), choice).packed_bytes();
}

PackedResult PackLowbitConvolution(const ConvolutionProblem& problem,
                                   const ConvolutionGeometry& /*expected*/,
                                   const KernelChoice& choice) {
  KERNSMITH_ASSIGN_OR_RETURN(LowbitProduct product,
                             LowbitProduct::Pack(WeightsOf(problem), choice));
  const auto* bias = static_cast<const float*>(problem.bias);
  return MakePacked<PackedLowbit>(
      Layer{problem.WithoutArrays(), std::move(product), {bias, bias + problem.output_channels}});
}

}  // namespace kernsmith
