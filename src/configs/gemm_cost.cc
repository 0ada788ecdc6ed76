#include "src/configs/gemm_cost.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <numeric>

#include "src/base/buffer.h"
#include "src/base/sizes.h"

namespace kernsmith {
namespace {

float Real(size_t value) { return static_cast<float>(value); }

// One kernel's time on one problem, by the kernel's form.
struct Estimate {
  const GemmTile& tile;
  const GemmProblem& problem;
  const Cpu& cpu;
  const Costs& costs = CostsOf(cpu);
  size_t rows = problem.rows;
  size_t columns = problem.columns;
  size_t depth = problem.depth.total();
  size_t vector_bytes = tile.lanes * ElementSize(tile.sum);
  float product = Real(tile.product_cost) / 100;
  float latency = Real(tile.latency) / 100;
  float access = costs.plain.load * Real(DivideRoundUp(vector_bytes, 32));  // To a vector of sums.

  // Edge tiles take as long as whole ones, and a little more to store.
  float Windows() const {
    const float panels = Real(DivideRoundUp(columns, tile.columns));
    const float steps = Real(problem.depth.runs) * Real(problem.depth.StepsPerRun(tile));
    const float step_bytes = Real(ElementSize(tile.right) * tile.columns * tile.depth);
    const auto [timed_step, timed_rest] = tile.timings[static_cast<size_t>(cpu.microarchitecture)];
    const float one_tile =
        steps * (timed_step != 0 ? Real(timed_step) / 10 : WindowsStep(step_bytes)) +
        (timed_rest != 0 ? Real(timed_rest) / 10 : WindowsEpilogue());
    const float fetching = panels * steps * step_bytes * costs.far_byte;
    // A run that is shorter than a step is read from a copy.
    const size_t run = problem.depth.run_length;
    const float staging = run < tile.depth ? Real(rows) * Real(run) * costs.copy_byte : 0;
    if (tile.by_lines) {
      return panels * TilesOfStrips() * one_tile + fetching + staging +
             costs.windows.matrix_unit_call;
    }
    const float edge_rows = columns % tile.columns != 0 ? Real(rows) : 0;
    return panels * Real(DivideRoundUp(rows, tile.rows)) * one_tile + fetching + staging +
           edge_rows * costs.windows.edge_row;
  }

  // A low strip takes about as long as a whole one.
  float TilesOfStrips() const {
    const size_t line = problem.line_rows != 0 ? problem.line_rows : std::max<size_t>(rows, 1);
    return Real(rows / line * DivideRoundUp(line, tile.rows / 2)) / 2;
  }

  // A step is bound by its multiplies, by its loads, by L2 or by the latency of one sum.
  float WindowsStep(float step_bytes) const {
    const float groups = Real(tile.depth / tile.group);
    const float vectors = groups * Real(tile.columns * (tile.splits ? 2 : 1) / tile.lanes);
    const float loads = Real(tile.rows) + vectors;
    return std::max({Real(tile.rows) * vectors * product, loads * costs.windows.load,
                     step_bytes * costs.l2_byte, groups * latency}) +
           costs.windows.step + loads * costs.windows.load_issue;
  }

  float WindowsEpilogue() const {
    const size_t outputs = size_t{tile.rows} * tile.columns;
    const float each =
        (tile.epilogue == Epilogue::kClamp ? costs.windows.clamp : costs.windows.requantize) +
        (tile.splits ? costs.windows.join : 0);
    // A row is stored in equal pieces, none of which straddles two vectors.
    const size_t piece = std::gcd<size_t>(tile.columns, vector_bytes / ElementSize(tile.output));
    return costs.windows.tile + Real(DivideRoundUp(outputs, tile.lanes)) * each +
           Real(outputs / piece) * costs.windows.store;
  }

  float Packing(Side side) const {
    const auto& [source, is_constant] = problem.operand(side);
    if (is_constant || ReadsInPlace(tile, side, problem)) return 0;
    const size_t lines = problem.lines(side);
    const OperandLayout packed = PackedLayout(tile, side, source, lines, depth);
    const size_t size = ElementSize(packed.type);
    const auto cost = [&](size_t line_multiple, float per_byte) {
      return costs.pack_call + Real(RoundUp(lines, line_multiple)) * Real(depth * size) * per_byte;
    };
    const bool is_wide = vector_bytes > 16;
    if (source.IsRows() != packed.IsRows()) {
      return cost(packed.IsRows() ? 16 / size : 16, costs.transpose_byte);
    }
    if (!source.IsSlabs()) return cost(1, is_wide ? costs.pack_byte : costs.copy_byte);
    return is_wide ? cost(size_t{tile.lanes} * tile.group, costs.pack_byte)
                   : cost(16, costs.interleave_byte);
  }

  float Inner() const {
    const float loads =
        access * (1 / Real(std::min<size_t>(columns, tile.columns)) + 1 / Real(tile.rows));
    const float step = std::max(product, loads) + 2 * loads * costs.plain.hidden_load;
    return Real(rows) * Real(columns) *
           (Real(DivideRoundUp(depth, tile.depth)) * step + costs.plain.reduce +
            Real(tile.lanes) * costs.plain.reduce_lane);
  }

  float Narrow() const {
    const size_t passes = DivideRoundUp(columns, tile.columns);
    const size_t width = std::bit_ceil(std::min<size_t>(columns, tile.columns));
    const size_t vectors = width >= 4 ? 2 : 1;
    const size_t group = vectors * tile.lanes / width;
    // More products hide more of the repeating.
    const float repeat = passes == 1 ? costs.narrow.repeat_single_pass : costs.narrow.repeat;
    const float step = Real(vectors) * product * costs.narrow.product_factor +
                       (width == 1 ? 0 : repeat / Real(vectors));
    const float row =
        Real(DivideRoundUp(depth, group)) * step + Real(vectors) * costs.narrow.reduce;
    const bool is_dense = passes == 1 && problem.right.layout.stride == columns;
    return Real(passes) * (Real(RoundUp(rows, tile.rows)) * row +
                           (is_dense ? 0 : costs.call + Real(depth) * costs.narrow.gather_row));
  }

  // A tile of `broadcasts` by `vectors` vectors of sums.
  float Tile(size_t broadcasts, size_t vectors) const {
    if (vectors == 0) return 0;
    const float sums = Real(broadcasts * vectors);
    const float loads = Real(broadcasts) * costs.plain.load + Real(vectors) * access;
    // The shuffles that spread B over a block's rows take the multipliers' turns.
    const size_t shuffles =
        tile.form == GemmForm::kBlocked && tile.lanes > tile.block ? vectors : 0;
    const float step = std::max({(sums + Real(shuffles) / 2) * product, loads, latency}) +
                       loads * costs.plain.hidden_load;
    return Real(DivideRoundUp(depth, tile.group)) * step + costs.plain.tile + sums * access;
  }

  // All the rows of one column of tiles. Those left over go in shorter strips.
  float TileColumn(size_t vectors) const {
    size_t left = rows / tile.block;
    float cost = 0;
    for (const size_t height : {size_t{tile.rows} / tile.block, size_t{tile.middle_strip},
                                size_t{tile.short_strip}, size_t{1}}) {
      if (left < height) continue;
      cost += Real(left / height) * Tile(height, vectors);
      left %= height;
    }
    return cost;
  }

  float Outer() const {
    const size_t tile_vectors = tile.columns * tile.block / tile.lanes;
    const size_t vectors = DivideRoundUp(columns * tile.block, tile.lanes);
    return Real(vectors / tile_vectors) * TileColumn(tile_vectors) +
           TileColumn(vectors % tile_vectors);
  }

  float Unpacked() const {
    // Without masks, part of a vector is loaded piece by piece.
    const bool has_pieces = vector_bytes < 64 && columns % tile.lanes != 0;
    return Outer() * InPlaceFactor() + (has_pieces ? TileColumn(1) : 0);
  }

  float InPlaceFactor() const {
    if (problem.right.is_constant) return costs.in_place.constant;
    const size_t size = ElementSize(tile.right);
    if (rows <= tile.rows || SaturatingProduct({columns, depth, size}) <= cpu.l1_bytes) return 1;
    const bool misaligned = vector_bytes > 16 && problem.right.layout.stride % tile.lanes != 0;
    return std::max({misaligned ? costs.in_place.misaligned : 1,
                     tile.columns * size <= kCacheLineBytes ? costs.in_place.strided : 1,
                     OutgrowsL2(tile, problem, cpu) ? costs.in_place.beyond_l2 : 1});
  }

  float Tall() const {
    const auto strip = [&](size_t vectors) {
      return Real(columns / tile.columns) * Tile(tile.columns, vectors) +
             Real(columns % tile.columns / 4) * Tile(4, vectors) +
             Real(columns % 4) * Tile(1, vectors);
    };
    const size_t tile_vectors = tile.rows / tile.lanes;
    const size_t vectors = DivideRoundUp(rows, tile.lanes);
    return Real(vectors / tile_vectors) * strip(tile_vectors) + strip(vectors % tile_vectors);
  }

  float Products() const {
    switch (tile.form) {
      case GemmForm::kWindows:
        return Windows();
      case GemmForm::kUnpacked:
        return Unpacked();
      case GemmForm::kInner:
        return Inner();
      case GemmForm::kNarrow:
        return Narrow();
      case GemmForm::kTall:
        return Tall();
      case GemmForm::kPanels:
      case GemmForm::kBlocked:
        break;
    }
    return Outer();
  }
};

bool FusesMultiplyAdd(const Cpu& cpu) {
#if defined(__aarch64__)
  return cpu.Has(Isa::kNeon);
#else
  return cpu.Has(Isa::kFma3) || cpu.Has(Isa::kNeonfma) || cpu.Has(Isa::kRvv);
#endif
}

}  // namespace

float GemmCycles(const GemmTile& tile, const GemmProblem& problem, const Cpu& cpu) {
  const Estimate estimate{tile, problem, cpu};
  return estimate.costs.call + estimate.Packing(Side::kLeft) + estimate.Packing(Side::kRight) +
         estimate.Products();
}

size_t DepthInL1(const GemmTile& tile, const Cpu& cpu) {
  return cpu.l1_bytes / 2 / (std::min<size_t>(tile.rows, 6) * ElementSize(tile.left));
}

// It does so well before it fills L2: the other matrices pass through too, and the sets fill
// unevenly. Taking fewer columns at a time is no cure, since they then map to fewer sets.
bool OutgrowsL2(const GemmTile& tile, const GemmProblem& problem, const Cpu& cpu) {
  const auto outgrows = [&](size_t depth) {
    return SaturatingProduct({problem.columns, depth, ElementSize(tile.right)}) >
           cpu.l2_bytes / 3 * 2;
  };
  return outgrows(problem.depth.total()) && outgrows(DepthInL1(tile, cpu));
}

bool SumsInOrder(const AnyGemmKernel& kernel, const Cpu& cpu, size_t run_length) {
  const GemmTile& tile = *kernel.tile;
  // A last step that backs up takes some products in two halves.
  if (tile.form == GemmForm::kWindows && run_length % tile.depth != 0) return false;
  return !tile.splits && tile.form != GemmForm::kInner && tile.form != GemmForm::kNarrow &&
         FusesMultiplyAdd(Cpu::With(kernel.info->isa)) == FusesMultiplyAdd(cpu);
}

}  // namespace kernsmith
