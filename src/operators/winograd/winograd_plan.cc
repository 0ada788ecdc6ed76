#include "src/operators/winograd/winograd_plan.h"

#include <algorithm>
#include <cstring>

#include "src/base/sizes.h"
#include "src/kernels/winograd/pack.h"

namespace kernsmith {
namespace {

constexpr size_t kSumBytes = 4;

// An odd number of cache lines, so that a tile's positions fall in different sets of the cache.
size_t PositionBytes(size_t tiles, size_t tile_bytes) {
  return (DivideRoundUp(tiles * tile_bytes, kCacheLineBytes) | 1) * kCacheLineBytes;
}

class WinogradPlan final : public ConvolutionPlan {
 public:
  WinogradPlan(const WinogradLayer& layer, const ConvolutionGeometry& geometry)
      : layer_(layer), scheme_(layer.scheme), geometry_(geometry) {}

  Traits traits() const override {
    size_t product_bytes = 0;
    for (const MatMulPlan& product : layer_.products) {
      product_bytes = std::max(product_bytes, product.scratch_bytes());
    }
    return {.kernel = layer_.reported_kernel,
            .scratch_bytes = SaturatingSum(product_scratch_offset_, product_bytes),
            .channel_step = scheme_.strip_channels,
            .row_step = tile_,
            .row_group = tile_};
  }

  // Tiles are counted through the image in row-major order, and taken in blocks of equal size.
  void Run(const ConvolutionTile& work) const override {
    const Source source = PrepareSource(work);
    const size_t begin = work.row_begin / tile_ * row_tiles_;
    const size_t end = DivideRoundUp(work.row_end, tile_) * row_tiles_;
    const size_t even = DivideRoundUp(end - begin, DivideRoundUp(end - begin, block_tiles_));
    const size_t step =
        std::min(RoundUp(even, layer_.products[0].kernel().tile.rows), block_tiles_);
    for (size_t first = begin; first < end; first += step) {
      const Block block = {first, std::min(first + step, end)};
      TransformInput(work, source, block);
      for (size_t channel = work.channel_begin; channel < work.channel_end;
           channel += scheme_.strip_channels) {
        Multiply(work, block, channel);
        TransformOutput(work, source.scale, block, channel);
      }
    }
  }

 private:
  // What the input kernel reads.
  struct Source {
    const std::byte* rows;
    size_t first_row;
    uint8_t zero_point;
    float scale = 1;  // Of a hybrid layer's codes.
  };

  struct Block {
    size_t begin;
    size_t end;
  };

  // Tiles side by side, from output pixel (top, left). The first is tile `index` of its block.
  struct TileRow {
    size_t top;
    size_t left;
    size_t tiles;
    size_t index;
  };

  template <class Visit>
  void ForEachTileRow(Block block, Visit visit) const {
    for (size_t first = block.begin; first < block.end;) {
      const size_t column = first % row_tiles_;
      const size_t tiles = std::min(row_tiles_ - column, block.end - first);
      visit(TileRow{first / row_tiles_ * tile_, column * tile_, tiles, first - block.begin});
      first += tiles;
    }
  }

  // Fills the padding row, and quantizes if need be.
  Source PrepareSource(const ConvolutionTile& work) const {
    Source source = {static_cast<const std::byte*>(work.input), work.first_input_row,
                     layer_.input_args.zero_point};
    if (layer_.quantize != nullptr) {
      const auto clip = [&](size_t padded_row) {
        return std::min(padded_row - std::min(padded_row, geometry_.pad_top),
                        geometry_.input_height);
      };
      const size_t first = clip(work.row_begin / tile_ * tile_);
      std::byte* const codes = PaddingRow(work) + input_row_bytes_;
      const RowQuantization found =
          layer_.quantize->run({.input = static_cast<const float*>(work.input),
                                .count = geometry_.input_height * input_row_bytes_,
                                .begin = first * input_row_bytes_,
                                .end = clip(RoundUp(work.row_end, tile_) + 2) * input_row_bytes_,
                                .symmetric = layer_.symmetric,
                                .type = DataType::kUint8,
                                .codes = codes});
      source = {codes, first, static_cast<uint8_t>(found.zero_point), found.scale};
    }
    std::memset(PaddingRow(work), source.zero_point ^ layer_.input_args.flip, input_row_bytes_);
    return source;
  }

  void TransformInput(const ConvolutionTile& work, const Source& source, Block block) const {
    WinogradInputArgs args = layer_.input_args;
    args.width = geometry_.input_width;
    args.zero_point = source.zero_point;
    args.position_stride = left_position_bytes_ / left_bytes_;
    // Rows past the last output's taps are not there in a band.
    const size_t padded_end = geometry_.output_height + 2;
    ForEachTileRow(block, [&](TileRow row) {
      for (size_t i = 0; i < tile_ + 2; ++i) {
        const size_t y = row.top + i - geometry_.pad_top;  // Wraps above the image.
        args.rows[i] = y >= geometry_.input_height || row.top + i >= padded_end
                           ? PaddingRow(work)
                           : source.rows + (y - source.first_row) * input_row_bytes_;
      }
      args.first_column = static_cast<ptrdiff_t>(row.left - geometry_.pad_left);
      args.tiles = row.tiles;
      args.output = Left(work) + row.index * args.tile_stride * left_bytes_;
      scheme_.input->run(args);
    });
  }

  void Multiply(const ConvolutionTile& work, Block block, size_t channel) const {
    const size_t first = channel / scheme_.strip_channels * positions_;
    for (size_t p = 0; p < positions_; ++p) {
      const MatMulPlan* next =
          &layer_.products[first + p + 1 == layer_.products.size() ? 0 : first + p + 1];
      layer_.products[first + p].RunRows(
          block.end - block.begin, Left(work) + p * left_position_bytes_, nullptr,
          Sums(work) + p * sum_position_bytes_, Left(work) + product_scratch_offset_, next);
    }
  }

  void TransformOutput(const ConvolutionTile& work, float input_scale, Block block,
                       size_t channel) const {
    WinogradOutputArgs args = layer_.output_args;
    args.input_scale = input_scale;
    args.position_stride = sum_position_bytes_ / kSumBytes;
    args.channels = std::min(scheme_.strip_channels, scheme_.output_channels - channel);
    args.planes = layer_.planes.data() + channel * PlaneBytesPerChannel(*scheme_.output);
    ForEachTileRow(block, [&](TileRow row) {
      for (size_t i = 0; i < tile_; ++i) {
        const size_t y = row.top + i;
        const size_t pixel = (y - work.row_begin) * geometry_.output_width + row.left;
        args.rows[i] = y < work.row_begin || y >= work.row_end
                           ? nullptr
                           : static_cast<std::byte*>(work.output) +
                                 (pixel * args.pixel_stride + channel) * layer_.output_bytes;
      }
      args.width = std::min(row.tiles * tile_, geometry_.output_width - row.left);
      args.sums = Sums(work) + row.index * args.tile_stride * kSumBytes;
      scheme_.output->run(args);
    });
  }

  // The scratch holds the transformed input and the sums, each as [position][tile][channel]; a row
  // of padding; a hybrid layer's codes; and what the products need.
  static std::byte* Left(const ConvolutionTile& work) {
    return static_cast<std::byte*>(work.scratch);
  }
  std::byte* Sums(const ConvolutionTile& work) const {
    return Left(work) + positions_ * left_position_bytes_;
  }

  std::byte* PaddingRow(const ConvolutionTile& work) const {
    return Sums(work) + positions_ * sum_position_bytes_;
  }
  size_t ProductScratchOffset() const {
    const size_t rows = 1 + (layer_.quantize != nullptr ? geometry_.input_height : 0);
    // The quantizer writes whole chunks.
    return positions_ * (left_position_bytes_ + sum_position_bytes_) +
           RoundUp(rows * input_row_bytes_ + kChunkDepth, kCacheLineBytes);
  }

  const WinogradLayer& layer_;
  const WinogradScheme& scheme_;
  ConvolutionGeometry geometry_;
  size_t tile_ = scheme_.tile();
  size_t positions_ = WinogradPositions(tile_);
  size_t row_tiles_ = DivideRoundUp(geometry_.output_width, tile_);
  size_t block_tiles_ =
      std::min(scheme_.block_tiles, row_tiles_* DivideRoundUp(geometry_.output_height, tile_));
  size_t input_row_bytes_ = geometry_.input_width * scheme_.input_channels * layer_.input_bytes;
  size_t left_bytes_ = ElementSize(scheme_.input->output_type);
  size_t left_position_bytes_ = PositionBytes(block_tiles_, scheme_.input_channels* left_bytes_);
  size_t sum_position_bytes_ = PositionBytes(block_tiles_, scheme_.strip_channels* kSumBytes);
  size_t product_scratch_offset_ = ProductScratchOffset();
};

}  // namespace

std::unique_ptr<ConvolutionPlan> PlanWinograd(const WinogradLayer& layer,
                                              const ConvolutionGeometry& geometry) {
  return std::make_unique<WinogradPlan>(layer, geometry);
}

}  // namespace kernsmith
