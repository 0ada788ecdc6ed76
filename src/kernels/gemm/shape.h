// The shape of a matrix product, and which tile suits it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "src/base/sizes.h"
#include "src/kernels/gemm/gemm.h"
#include "src/kernels/kernel_list.h"

namespace kernsmith {

// A row's elements, as runs that are each contiguous in the input.
struct GemmDepth {
  size_t runs = 1;
  size_t run_length = 0;

  constexpr size_t total() const { return runs * run_length; }
  constexpr size_t StepsPerRun(const GemmTile& tile) const {
    return DivideRoundUp(run_length, tile.depth);
  }

  // Only a run shorter than one step is read past, with weights of 0. That would let in a NaN.
  constexpr bool Suits(const GemmTile& tile) const {
    return run_length >= tile.depth || tile.left != DataType::kFloat32;
  }

  // Where a step starts in its run. The last step backs up to end with the run, and packing sees
  // to it that the elements which it reads again count once.
  constexpr size_t StepStart(const GemmTile& tile, size_t step) const {
    const size_t last = run_length > tile.depth ? run_length - tile.depth : 0;
    return step * tile.depth < last ? step * tile.depth : last;
  }
};

struct GemmShape {
  size_t rows;
  size_t columns;
  GemmDepth depth;
  // Once the weights are packed: the tile that they were packed for.
  const GemmTile* packed_for = nullptr;
};

inline constexpr GemmShape kLargeGemm = {.rows = 784, .columns = 384, .depth = {1, 384}};

constexpr bool SharePanels(const GemmTile& a, const GemmTile& b) {
  return a.columns == b.columns && a.depth == b.depth && a.group == b.group && a.lanes == b.lanes &&
         a.input == b.input && a.left == b.left && a.right == b.right;
}

// Edge tiles cost as much as whole ones, and a little more to store.
constexpr double EstimatedCost(const GemmTile& tile, const GemmShape& shape) {
  constexpr double kEdgeRowCost = 60;
  const auto real = [](size_t count) { return static_cast<double>(count); };
  const double tiles =
      real(DivideRoundUp(shape.rows, tile.rows)) * real(DivideRoundUp(shape.columns, tile.columns));
  const double steps = real(shape.depth.runs) * real(shape.depth.StepsPerRun(tile));
  const double edge_rows = shape.columns % tile.columns != 0 ? real(shape.rows) : 0;
  return tiles * (steps * tile.step_cost + tile.tile_cost) + edge_rows * kEdgeRowCost;
}

// The forced kernel if it can run on the panels, otherwise the allowed one with the least estimated
// cost. All layers read the type that the best ISA does, so that none has to convert.
template <class Kernel, class Allowed>
const Kernel& CheapestKernel(KernelList family, const Kernel* forced, const GemmShape& shape,
                             Allowed allowed) {
  const auto fits = [&](const Kernel& kernel) {
    return shape.packed_for == nullptr ? shape.depth.Suits(kernel.tile)
                                       : SharePanels(kernel.tile, *shape.packed_for);
  };
  if (forced != nullptr && fits(*forced)) return *forced;
  const Kernel* best = nullptr;
  for (const KernelInfo* info : family) {
    const auto* kernel = reinterpret_cast<const Kernel*>(info);
    if (!allowed(*info) || !fits(*kernel)) continue;
    if (best == nullptr ||
        (kernel->tile.input == best->tile.input &&
         EstimatedCost(kernel->tile, shape) < EstimatedCost(best->tile, shape))) {
      best = kernel;
    }
  }
  // Scalar kernels are always allowed, and so is the one that the panels were packed for.
  if (best == nullptr) __builtin_trap();
  return *best;
}

}  // namespace kernsmith
