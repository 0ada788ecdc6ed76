#include "src/operators/matmul/selection.h"

#include <algorithm>
#include <bit>
#include <cstddef>

#include "src/base/errors.h"
#include "src/base/sizes.h"
#include "src/generated/matmul.h"
#include "src/kernels/matmul/operand.h"
#include "src/operators/matmul/blocking.h"

namespace kernsmith {
namespace {

// Estimates count 256-bit operations, of which a recent core does two a cycle. They need only rank
// kernels whose times differ by a tenth or more.
constexpr float kCallCost = 40;
constexpr float kPackCallCost = 160;
constexpr float kTileCost = 16;
constexpr float kLatencyCost = 8;  // From one multiply-accumulate to the next on the same sum.
constexpr float kReduceCost = 2;   // To sum the lanes of 128 bits or fewer, and store the result.
constexpr float kStageCostPerByte = 0.14f;
constexpr float kCopyCostPerByte = 0.18f;
constexpr float kTransposeCostPerByte = 0.4f;

float Real(size_t value) { return static_cast<float>(value); }

bool Fits(const MatMulKernel& kernel, const MatMulParams& params) {
  return kernel.block == BlockSize(params.layout) && TypeOf(kernel) == params.type &&
         !(kernel.form == MatMulForm::kUnpacked && (params.transpose_a || params.transpose_b));
}

bool HasColumnLanes(const MatMulKernel& kernel) {
  return kernel.form == MatMulForm::kPanels || kernel.form == MatMulForm::kUnpacked;
}

float ProductCost(const MatMulKernel& kernel) {
  // Integers read in place take a full 32-bit multiplication, which is slow, and an addition.
  const bool widens =
      kernel.form == MatMulForm::kUnpacked && kernel.operand_type != DataType::kFloat32;
  return Real(kernel.product_tenths) * (widens ? 0.2f : 0.1f);
}

// The time of one load or store of a vector of sums.
float AccessCost(const MatMulKernel& kernel) { return kernel.lanes >= 16 ? 2 : 1; }

float PackingCost(const MatMulKernel& kernel, const MatMulParams& params, Side side, size_t lines) {
  const OperandLayout source = CallerLayout(params, side);
  const void* const constant = side == Side::kLeft ? params.constant_a : params.constant_b;
  if (constant != nullptr || ReadsInPlace(kernel, side, source, lines, params.k)) return 0;
  const OperandLayout packed = PackedLayout(kernel, side, source, lines, params.k);
  const size_t size = ElementSize(packed.type);
  if (KernelStages(kernel, side, source)) {
    const size_t padded_lines =
        side == Side::kLeft ? lines : RoundUp(lines, kernel.lanes * kernel.group);
    return kPackCallCost + Real(padded_lines) * Real(params.k) * Real(size) * kStageCostPerByte;
  }
  if (source.IsRows() && packed.IsRows()) {
    return kPackCallCost + Real(lines) * Real(params.k) * Real(size) * kCopyCostPerByte;
  }
  // Lines are gathered 16 bytes at a time, and panels are filled 16 lines at a time.
  const float bytes = Real(RoundUp(lines, packed.IsRows() ? 16 / size : 16)) * Real(size);
  const bool transposes = source.IsRows() != packed.IsRows();
  return kPackCallCost +
         bytes * Real(params.k) * (transposes ? kTransposeCostPerByte : kCopyCostPerByte * 1.5f);
}

float InnerProductsCost(const MatMulKernel& kernel, const MatMulParams& params, size_t columns) {
  const float steps = Real(DivideRoundUp(params.k, kernel.depth));
  const float loads = AccessCost(kernel) *
                      (1 / Real(std::min<size_t>(columns, kernel.columns)) + 1 / Real(kernel.rows));
  const float step = std::max(ProductCost(kernel), loads) + loads / 4;
  return Real(params.m) * Real(columns) * (steps * step + kReduceCost + Real(kernel.lanes) / 4);
}

float NarrowCost(const MatMulKernel& kernel, const MatMulParams& params, size_t columns,
                 const Cpu& cpu) {
  const float pieces = Real(DivideRoundUp(columns, kernel.columns));
  const size_t width = std::bit_ceil(std::min<size_t>(columns, kernel.columns));
  const size_t vectors = width >= 4 ? 2 : 1;
  const size_t group = vectors * kernel.lanes / width;
  // Repeating a group of A across a vector takes time, of which more products hide more. Intel
  // does it in the load, but loses as much by reading A again for each piece.
  const bool repeats_freely = width == 1 || (cpu.is_intel && pieces == 1);
  const float repeat = repeats_freely ? 0 : 2 / Real(vectors);
  const float step = Real(vectors) * ProductCost(kernel) * 1.1f + repeat;
  const float row =
      Real(DivideRoundUp(params.k, group)) * step + Real(vectors) * kReduceCost * 1.5f;
  const bool is_dense = pieces == 1 && CallerLayout(params, Side::kRight).stride == columns;
  return pieces * (Real(RoundUp(params.m, kernel.rows)) * row +
                   (is_dense ? 0 : kCallCost + Real(params.k) * 3));
}

float TileCost(const MatMulKernel& kernel, size_t rows, size_t vectors, size_t depth) {
  if (vectors == 0) return 0;
  const float sums = Real(rows * vectors);
  const float loads = Real(rows) + Real(vectors) * AccessCost(kernel);
  // Loads hide behind the products, but never wholly.
  // The shuffles that spread B over a block's rows take the multipliers' turns.
  const size_t shuffles =
      kernel.form == MatMulForm::kBlocked && kernel.lanes > kernel.block ? vectors : 0;
  const float step =
      std::max({(sums + Real(shuffles) / 2) * ProductCost(kernel), loads, kLatencyCost}) +
      loads / 8;
  return Real(DivideRoundUp(depth, kernel.group)) * step + kTileCost + sums * AccessCost(kernel);
}

// All the rows of one column of tiles, `vectors` wide. Those left over go in shorter strips.
float TileColumnCost(const MatMulKernel& kernel, const MatMulParams& params, size_t vectors) {
  size_t rows = params.m / kernel.block;
  float cost = 0;
  const size_t tallest = kernel.rows / kernel.block;
  for (const size_t height :
       {tallest, size_t{kernel.middle_strip}, size_t{kernel.short_strip}, size_t{1}}) {
    if (rows < height) continue;
    cost += Real(rows / height) * TileCost(kernel, height, vectors, params.k);
    rows %= height;
  }
  return cost;
}

float TallCost(const MatMulKernel& kernel, const MatMulParams& params, size_t columns) {
  const auto strip = [&](size_t vectors) {
    return Real(columns / kernel.columns) * TileCost(kernel, kernel.columns, vectors, params.k) +
           Real(columns % kernel.columns / 4) * TileCost(kernel, 4, vectors, params.k) +
           Real(columns % 4) * TileCost(kernel, 1, vectors, params.k);
  };
  const size_t tile_vectors = kernel.rows / kernel.lanes;
  const size_t vectors = DivideRoundUp(params.m, kernel.lanes);
  return Real(vectors / tile_vectors) * strip(tile_vectors) + strip(vectors % tile_vectors);
}

// How much slower tiles run on B as the caller stores it than on panels.
float InPlaceSlowdown(const MatMulKernel& kernel, const MatMulParams& params, size_t columns,
                      const Cpu& cpu) {
  if (params.constant_b != nullptr) return 1.15f;
  if (params.m <= kernel.rows) return 1;
  // Vectors that straddle two cache lines come slowly from L2.
  if (cpu.is_intel && kernel.lanes >= 8 &&
      CallerLayout(params, Side::kRight).stride % kernel.lanes != 0 &&
      SaturatingProduct({columns, params.k, ElementSize(kernel.right_type)}) > cpu.l1_bytes) {
    return 1.18f;
  }
  // Each of the shallow blocks that such a B is taken in loads and stores C again.
  return OutgrowsL2(kernel, columns, params.k, cpu) ? 1.07f : 1;
}

float OuterProductsCost(const MatMulKernel& kernel, const MatMulParams& params, size_t columns,
                        const Cpu& cpu) {
  const size_t block = kernel.block;
  const size_t tile_vectors = kernel.columns * block / kernel.lanes;
  const size_t vectors = DivideRoundUp(columns * block, kernel.lanes);
  const float cost = Real(vectors / tile_vectors) * TileColumnCost(kernel, params, tile_vectors) +
                     TileColumnCost(kernel, params, vectors % tile_vectors);
  if (kernel.form != MatMulForm::kUnpacked) return cost;
  // Without masks, part of a vector is loaded piece by piece.
  const bool pieces = kernel.lanes < 16 && columns % kernel.lanes != 0;
  return cost * InPlaceSlowdown(kernel, params, columns, cpu) +
         (pieces ? TileColumnCost(kernel, params, 1) : 0);
}

float Cost(const MatMulKernel& kernel, const MatMulParams& params, size_t columns, const Cpu& cpu) {
  const float set_up = kCallCost + PackingCost(kernel, params, Side::kLeft, params.m) +
                       PackingCost(kernel, params, Side::kRight, columns);
  if (kernel.form == MatMulForm::kInner) return set_up + InnerProductsCost(kernel, params, columns);
  if (kernel.form == MatMulForm::kNarrow) return set_up + NarrowCost(kernel, params, columns, cpu);
  if (kernel.form == MatMulForm::kTall) return set_up + TallCost(kernel, params, columns);
  return set_up + OuterProductsCost(kernel, params, columns, cpu);
}

MatMulSelection Cheapest(const MatMulParams& params, size_t columns, const KernelChoice& choice,
                         bool spares_minus_128) {
  MatMulSelection best;
  for (const KernelInfo* info : ShippedMatmulKernels()) {
    const auto& kernel = *reinterpret_cast<const MatMulKernel*>(info);
    if (!choice.Allows(*info) || !Fits(kernel, params)) continue;
    if (kernel.sums_pairs_in_16_bits && !spares_minus_128) continue;
    if (kernel.sum_type == DataType::kFloat16 && !params.accumulate_in_f16) continue;
    const float cost = Cost(kernel, params, columns, choice.cpu);
    // The list falls in priority, which settles near ties.
    const bool ranks_lower = best.kernel != nullptr && best.kernel->info.isa != info->isa;
    if (best.kernel == nullptr || cost < best.cost * (ranks_lower ? 0.98f : 1))
      best = {.kernel = &kernel, .cost = cost};
  }
  return best;
}

}  // namespace

Status CheckMatMulKernel(const MatMulKernel& kernel, const MatMulParams& params) {
  if (Fits(kernel, params)) return {};
  if (TypeOf(kernel) != params.type) {
    return InvalidArgument(kernel.info.name, " multiplies the type ",
                           MatMulTypeName(TypeOf(kernel)), ", not ", MatMulTypeName(params.type));
  }
  if (LayoutOf(kernel) != params.layout) {
    return InvalidArgument(kernel.info.name, " takes the layout ",
                           MatMulLayoutName(LayoutOf(kernel)), ", not ",
                           MatMulLayoutName(params.layout));
  }
  return InvalidArgument(kernel.info.name, " reads A and B in place, and takes no transposes");
}

MatMulSelection SelectMatMul(const MatMulParams& params, const KernelChoice& choice,
                             bool spares_minus_128) {
  const auto* forced = KernelCast<MatMulKernel>(choice.forced);
  if (forced != nullptr && Fits(*forced, params)) {
    return {.kernel = forced, .cost = Cost(*forced, params, params.n, choice.cpu)};
  }
  const MatMulSelection whole = Cheapest(params, params.n, choice, spares_minus_128);
  const MatMulKernel& kernel = *whole.kernel;
  const size_t rest = params.n % kernel.lanes;
  if (kernel.block > 1 || !HasColumnLanes(kernel) || rest == 0 || rest == params.n) return whole;
  const MatMulSelection edge = Cheapest(params, rest, choice, spares_minus_128);
  const float cost = Cost(kernel, params, params.n - rest, choice.cpu) + edge.cost;
  if (cost >= whole.cost || HasColumnLanes(*edge.kernel)) return whole;
  return {.kernel = &kernel, .edge = edge.kernel, .edge_columns = rest, .cost = cost};
}

}  // namespace kernsmith
