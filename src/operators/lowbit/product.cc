#include "src/operators/lowbit/product.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "src/base/errors.h"
#include "src/base/sizes.h"
#include "src/base/weight_memory.h"
#include "src/configs/select.h"
#include "src/generated/lowbit_gemm.h"
#include "src/generated/lowbit_quantize.h"
#include "src/kernels/lowbit/pack.h"

namespace kernsmith {
namespace {

// The greatest depths whose sums cannot overflow int32. Deeper int8 weights are cut into slices,
// whose results are added as floats.
constexpr size_t kMostInt8Depth = size_t{1} << 16;
constexpr size_t kMostSmallDepth = size_t{1} << 20;

// More rows would gain nothing, and their results would leave the cache between two panels.
constexpr size_t kMostBandRows = 192;
// With fewer rows each, workers do better to share the weights out than each to read them all.
constexpr size_t kLeastWorkerRows = 24;

size_t BitsOf(DataType type) { return ByteSize(type, 8); }

const LowbitGemmKernel* SelectTall(const LowbitWeights& weights, const KernelChoice& choice) {
  const auto fits = [&](const LowbitGemmKernel& kernel) {
    return kernel.layout.bits == BitsOf(weights.type) &&
           kernel.layout.blocks == (weights.block != 0);
  };
  const LowbitGemmKernel* best = SelectKernel<LowbitGemmKernel>(choice, fits);
  return SelectKernel<LowbitGemmKernel>(
      choice,
      [&](const LowbitGemmKernel& kernel) {
        return kernel.info.isa == best->info.isa && kernel.layout == best->layout;
      },
      [](const LowbitGemmKernel& kernel) { return 1.0 / kernel.rows; });
}

const LowbitGemmKernel* SelectFlat(const LowbitGemmKernel& tall, const KernelChoice& choice) {
  return SelectKernel<LowbitGemmKernel>(
      choice,
      [&](const LowbitGemmKernel& kernel) {
        return Cpu::With(tall.info.isa).Has(kernel.info.isa) && kernel.layout == tall.layout;
      },
      [](const LowbitGemmKernel& kernel) { return static_cast<double>(kernel.rows); });
}

// One matrix of transposed weights, as [columns, depth].
std::vector<uint8_t> Untranspose(const LowbitWeights& weights, size_t matrix) {
  const size_t bits = BitsOf(weights.type), per_byte = 8 / bits;
  const size_t count = weights.columns * weights.depth;
  const auto* source = static_cast<const uint8_t*>(weights.codes);
  std::vector<uint8_t> codes(DivideRoundUp(count, per_byte));
  for (size_t k = 0, from = matrix * count; k < weights.depth; ++k) {
    for (size_t to = k; to < count; to += weights.depth, ++from) {
      const unsigned code =
          (source[from / per_byte] >> (from % per_byte * bits)) & ((1U << bits) - 1);
      codes[to / per_byte] |= code << (to % per_byte * bits);
    }
  }
  return codes;
}

// Whether rounding to float16 keeps all of its bits, or eleven.
bool SuitsFloat16(float scale) {
  const float size = std::abs(scale);
  return size >= 0x1p-14F ? size <= 65504 : size + 0.5F - 0.5F == size;
}

Status CheckScales(const LowbitWeights& weights) {
  const size_t count = weights.scales.size(), columns = weights.matrices * weights.columns;
  if (weights.block != 0) {
    const size_t blocks = columns * (weights.depth / weights.block);
    if (count != blocks)
      return InvalidArgument("there are ", count, " scales for ", blocks, " blocks");
    const auto odd = std::ranges::find_if_not(weights.scales, SuitsFloat16);
    if (odd == weights.scales.end()) return {};
    return Unsupported("a block's scale is ", *odd, ", which float16 cannot hold");
  }
  if (count != 1 && count != weights.columns && count != columns) {
    return InvalidArgument("there are ", count, " scales for ", weights.columns, " columns");
  }
  for (const float scale : weights.scales) {
    if (!std::isfinite(scale)) return InvalidArgument("a weight scale is ", scale);
  }
  return {};
}

LowbitOperands SomeRows(LowbitOperands operands, size_t begin, size_t end) {
  operands.rows = end - begin;
  if (operands.input != nullptr) operands.input += begin * operands.input_stride;
  operands.output += begin * operands.output_stride;
  if (operands.addend != nullptr) operands.addend += begin * operands.addend_stride;
  return operands;
}

}  // namespace

Status CheckLowbitSizes(const LowbitWeights& weights) {
  const DataType type = weights.type;
  if (type != DataType::kInt8 && type != DataType::kInt4 && type != DataType::kInt2) {
    return Unsupported("low-bit weights are int8, int4 or int2, not ", type);
  }
  const size_t count = SaturatingProduct({weights.matrices, weights.columns, weights.depth});
  if (count == 0 || count > PTRDIFF_MAX / 4) {
    return InvalidArgument("the weights cannot have ", weights.columns, " columns of depth ",
                           weights.depth);
  }
  if (type != DataType::kInt8 && weights.depth > kMostSmallDepth) {
    return Unsupported(type, " weights are deeper than 2^20");
  }
  if (weights.block == 0) return {};
  if (type != DataType::kInt4) {
    return Unsupported("only int4 weights may have blocks, not ", type);
  }
  if (weights.block % kChunkDepth != 0 || weights.depth % weights.block != 0) {
    return Unsupported("blocks of ", weights.block, " weights must be a multiple of ", kChunkDepth,
                       " and divide the depth, ", weights.depth);
  }
  return {};
}

template <class Body>
size_t LowbitProduct::ForEachSlice(Body body) const {
  const LowbitLayout& layout = tall_->layout;
  const size_t most = layout.bits == 8 ? kMostInt8Depth : depth_;
  const size_t panels = DivideRoundUp(columns_, layout.columns);
  size_t bytes = 0;
  for (size_t first = 0; first < depth_; first += most) {
    const size_t depth = std::min(most, depth_ - first);
    body(first, depth, bytes);
    bytes =
        SaturatingSum(bytes, SaturatingProduct({panels, LowbitPanelBytes(layout, depth, block_)}));
  }
  return bytes;
}

LowbitProduct::LowbitProduct(const LowbitWeights& weights, const KernelChoice& choice)
    : columns_(weights.columns),
      depth_(weights.depth),
      block_(weights.block),
      tall_(SelectTall(weights, choice)),
      flat_(SelectFlat(*tall_, choice)),
      quantizer_(&SelectKernel<LowbitQuantizeKernel>(choice)),
      matrix_bytes_(ForEachSlice([](size_t, size_t, size_t) {})),
      stays_cached_(matrix_bytes_ <= choice.cpu.l3_bytes / 2),
      packed_bytes_(SaturatingProduct({weights.matrices, matrix_bytes_})) {
  const size_t chunks = DivideRoundUp(depth_, kChunkDepth);
  const size_t chunk_bytes =
      kChunkDepth * ElementSize(code_type()) + (block_ != 0 ? sizeof(int32_t) : 0);
  // An odd number of lines, so that the rows of a tile fall into different cache sets.
  row_bytes_ = (DivideRoundUp(chunks * chunk_bytes, kCacheLineBytes) | 1) * kCacheLineBytes;
  const size_t fitting = std::min(choice.cpu.l2_bytes / 2 / row_bytes_, kMostBandRows);
  band_rows_ = std::max<size_t>(fitting / tall_->rows, 1) * tall_->rows;
}

Status LowbitProduct::PackInto(const LowbitWeights& weights, std::byte* panels) const {
  KERNSMITH_RETURN_IF_ERROR(CheckScales(weights));
  if (weights.codes == nullptr) return InvalidArgument("the weights are missing");
  for (size_t matrix = 0; matrix < weights.matrices; ++matrix) {
    PackMatrix(weights, matrix, panels + matrix * matrix_bytes_);
  }
  return {};
}

LowbitProduct LowbitProduct::On(const std::byte* panels) const {
  LowbitProduct product = *this;
  product.panels_ = {std::shared_ptr<void>(), panels};
  return product;
}

Result<LowbitProduct> LowbitProduct::Pack(const LowbitWeights& weights,
                                          const KernelChoice& choice) {
  KERNSMITH_RETURN_IF_ERROR(CheckLowbitSizes(weights));
  LowbitProduct product(weights, choice);
  KERNSMITH_ASSIGN_OR_RETURN(std::shared_ptr<std::byte> panels,
                             AllocateWeights(product.packed_bytes_));
  KERNSMITH_RETURN_IF_ERROR(product.PackInto(weights, panels.get()));
  product.panels_ = std::move(panels);
  return product;
}

void LowbitProduct::PackMatrix(const LowbitWeights& weights, size_t matrix,
                               std::byte* panels) const {
  LowbitSource source = {
      .columns = columns_, .codes = weights.codes, .stride = depth_, .block = block_};
  size_t first_code = matrix * columns_ * depth_;
  if (block_ != 0) {
    source.scales = &weights.scales[first_code / block_];
    source.scale_stride = depth_ / block_;
  } else {
    source.scales = &weights.scales[matrix * columns_ % weights.scales.size()];
    source.scale_stride = weights.scales.size() == 1 ? 0 : 1;
  }
  std::vector<uint8_t> untransposed;
  if (weights.transposed) {
    untransposed = Untranspose(weights, matrix);
    source.codes = untransposed.data();
    first_code = 0;
  }
  ForEachSlice([&](size_t first, size_t depth, size_t offset) {
    source.first = first_code + first;
    source.depth = depth;
    PackLowbitPanels(tall_->layout, source, panels + offset);
  });
}

Cost LowbitProduct::CostOf(size_t rows) const {
  const double count = static_cast<double>(rows) * static_cast<double>(columns_ * depth_);
  return CostOfMultiplyAdds(count) + CostOfBytes(static_cast<double>(matrix_bytes_));
}

bool LowbitProduct::SplitsByColumns(size_t rows, size_t workers) const {
  return rows < kLeastWorkerRows * workers &&
         DivideRoundUp(columns_, tall_->layout.columns) >= DivideRoundUp(rows, tall_->rows);
}

size_t LowbitProduct::KernelScratchBytes() const {
  return RoundUp(LowbitScratchBytes(*tall_, depth_), kCacheLineBytes);
}

size_t LowbitProduct::scratch_bytes(size_t rows) const {
  return SaturatingSum(
      KernelScratchBytes(),
      SaturatingProduct({std::min(rows, band_rows_), row_bytes_ + sizeof(RowQuantization)}));
}

void LowbitProduct::Multiply(const LowbitOperands& operands, std::byte* scratch) const {
  if (operands.rows != 0) MultiplyColumns(operands, {0, columns_}, scratch);
}

void LowbitProduct::Multiply(const LowbitOperands& operands, Scheduler& scheduler) const {
  const size_t rows = operands.rows, mr = tall_->rows, nr = tall_->layout.columns;
  if (rows == 0) return;
  const Cost cost = CostOf(rows);
  const size_t tiles = DivideRoundUp(rows, mr), panels = DivideRoundUp(columns_, nr);
  if (SplitsByColumns(rows, scheduler.WorkersFor(cost))) {
    // Each worker quantizes every row: that is less work than meeting twice.
    scheduler.Run(panels, cost, [&](ItemRange part, std::byte* scratch) {
      MultiplyColumns(operands, {part.begin * nr, std::min(part.end * nr, columns_)}, scratch);
    });
    return;
  }
  scheduler.Run(tiles, cost, [&](ItemRange part, std::byte* scratch) {
    Multiply(SomeRows(operands, part.begin * mr, std::min(part.end * mr, rows)), scratch);
  });
}

void LowbitProduct::MultiplyColumns(const LowbitOperands& operands, ItemRange columns,
                                    std::byte* scratch) const {
  const size_t bands = DivideRoundUp(operands.rows, band_rows_);
  const size_t band_rows =
      std::min(RoundUp(DivideRoundUp(operands.rows, bands), tall_->rows), operands.rows);
  std::byte* rows = scratch + KernelScratchBytes();
  auto* quantization = reinterpret_cast<RowQuantization*>(rows + band_rows * row_bytes_);
  LowbitQuantizeArgs args = {.count = depth_,
                             .end = depth_,
                             .symmetric = operands.symmetric,
                             .type = code_type(),
                             .weight_offset = WeightOffset(tall_->layout)};
  for (size_t first = 0; first < operands.rows; first += band_rows) {
    const LowbitOperands band =
        SomeRows(operands, first, std::min(first + band_rows, operands.rows));
    for (size_t row = 0; row < band.rows; ++row) {
      std::byte* codes = rows + row * row_bytes_;
      args.input = band.input + row * band.input_stride;
      args.codes = codes;
      if (block_ != 0) {
        args.chunk_corrections =
            reinterpret_cast<int32_t*>(codes + depth_ * ElementSize(args.type));
      }
      quantization[row] = quantizer_->run(args);
    }
    MultiplyCodes({rows, row_bytes_, quantization, 1}, band, columns, scratch);
  }
}

void LowbitProduct::MultiplyCodes(const LowbitCodes& codes, const LowbitOperands& operands,
                                  ItemRange columns, std::byte* scratch) const {
  // The last few rows would waste most of a tall tile, but a second call reads the weights again.
  const size_t odd = operands.rows % tall_->rows, whole = operands.rows - odd;
  if (odd == 0 || whole == 0 || &kernel(odd) == tall_ || !stays_cached_) {
    return RunKernel(codes, operands, columns, scratch);
  }
  RunKernel(codes, SomeRows(operands, 0, whole), columns, scratch);
  LowbitCodes last = codes;
  last.first += whole * codes.stride;
  last.quantization += whole * codes.quantization_stride;
  RunKernel(last, SomeRows(operands, whole, operands.rows), columns, scratch);
}

void LowbitProduct::RunKernel(const LowbitCodes& codes, const LowbitOperands& operands,
                              ItemRange columns, std::byte* scratch) const {
  const LowbitLayout& layout = tall_->layout;
  LowbitGemmArgs args = {
      .rows = operands.rows,
      .columns = columns.size(),
      .block = block_,
      .left_stride = codes.stride,
      .quantization = codes.quantization,
      .quantization_stride = codes.quantization_stride,
      .addend = operands.addend == nullptr ? nullptr : operands.addend + columns.begin,
      .addend_stride = operands.addend_stride,
      .output = operands.output + columns.begin,
      .output_stride = operands.output_stride,
      .scratch = scratch,
  };
  const std::byte* panels = panels_.get() + operands.matrix * matrix_bytes_;
  ForEachSlice([&](size_t first, size_t depth, size_t offset) {
    const bool is_last = first + depth == depth_;
    args.depth = RoundUp(depth, layout.step);
    args.left = codes.first + first * ElementSize(layout.left);
    args.panel_bytes = LowbitPanelBytes(layout, depth, block_);
    args.panels = panels + offset + columns.begin / layout.columns * args.panel_bytes;
    args.min = is_last ? operands.min : -INFINITY;
    args.max = is_last ? operands.max : INFINITY;
    kernel(operands.rows).run(args);
    args.addend = args.output;
    args.addend_stride = args.output_stride;
  });
}

}  // namespace kernsmith
