#include "src/operators/elementwise/loop_plan.h"

#include <algorithm>
#include <span>

#include "src/base/errors.h"
#include "src/base/sizes.h"

namespace kernsmith {
namespace {

using Access = LoopPlan::Access;
using Loop = LoopPlan::Loop;

// A kernel call takes about as long as gathering this many elements.
constexpr double kCallCost = 24;
// Threads share out whole blocks, so a long axis is cut even though one call could do it.
constexpr size_t kMaxBlock = 16384;

size_t SizeFromEnd(const Shape& shape, size_t axis) {
  return axis < shape.size() ? shape[shape.size() - 1 - axis] : 1;
}

// The output's axes, innermost first, without those of size 1 and with neighbours merged where
// the same operands repeat along both. There is at least one.
std::vector<Loop> MergeAxes(const Shape& a, const Shape& b) {
  std::vector<Loop> axes;
  std::array<size_t, 2> strides = {1, 1};
  for (size_t i = 0; i < std::max(a.size(), b.size()); ++i) {
    const std::array<size_t, 2> sizes = {SizeFromEnd(a, i), SizeFromEnd(b, i)};
    const Loop axis = {std::max(sizes[0], sizes[1]),
                       {sizes[0] == 1 ? 0 : strides[0], sizes[1] == 1 ? 0 : strides[1]}};
    if (axis.count == 1) continue;
    const auto continues = [&](size_t side) {
      return axis.strides[side] == axes.back().strides[side] * axes.back().count;
    };
    if (!axes.empty() && continues(0) && continues(1)) {
      axes.back().count *= axis.count;
    } else {
      axes.push_back(axis);
    }
    strides = {strides[0] * sizes[0], strides[1] * sizes[1]};
  }
  if (axes.empty()) axes.push_back({1, {1, 1}});
  return axes;
}

size_t ElementCount(std::span<const Loop> axes) {
  size_t count = 1;
  for (const Loop& axis : axes) count *= axis.count;
  return count;
}

Access AccessOver(std::span<const Loop> axes, size_t side) {
  const auto repeats = static_cast<size_t>(std::count_if(
      axes.begin(), axes.end(), [side](const Loop& axis) { return axis.strides[side] == 0; }));
  if (repeats == 0) return Access::kDense;
  return repeats == axes.size() ? Access::kScalar : Access::kGathered;
}

// Blocks of `rows` rows of axes[cut].
LoopPlan CutAt(std::span<const Loop> axes, size_t cut, size_t rows) {
  LoopPlan plan;
  for (size_t i = axes.size() - 1; i > cut; --i) plan.loops.push_back(axes[i]);
  const Loop& axis = axes[cut];
  plan.loops.push_back(
      {DivideRoundUp(axis.count, rows), {rows * axis.strides[0], rows * axis.strides[1]}});
  plan.blocks = ElementCount(plan.loops);
  plan.block_size = rows * ElementCount(axes.first(cut));
  plan.line_size = ElementCount(axes.first(cut + 1));
  plan.access = {AccessOver(axes.first(cut + 1), 0), AccessOver(axes.first(cut + 1), 1)};
  return plan;
}

// An operand is gathered again only when a block reads it from another place than the last did.
double Cost(const LoopPlan& plan) {
  double cost = kCallCost * static_cast<double>(plan.blocks);
  for (size_t side = 0; side < 2; ++side) {
    if (plan.access[side] != Access::kGathered) continue;
    std::span<const Loop> moving = plan.loops;
    while (!moving.empty() && (moving.back().strides[side] == 0 || moving.back().count == 1)) {
      moving = moving.first(moving.size() - 1);
    }
    cost += static_cast<double>(ElementCount(moving)) * static_cast<double>(plan.block_size);
  }
  return cost;
}

std::vector<uint16_t> GatherOffsets(std::span<const Loop> axes, size_t side, size_t block_size) {
  std::vector<uint16_t> offsets(block_size);
  size_t filled = 1;
  for (size_t i = 0; filled < block_size; ++i) {
    const size_t end = std::min(filled * axes[i].count, block_size);
    for (size_t at = filled; at < end; ++at) {
      offsets[at] = static_cast<uint16_t>(offsets[at - filled] + axes[i].strides[side]);
    }
    filled = end;
  }
  return offsets;
}

}  // namespace

Result<Shape> BroadcastShapes(const Shape& a, const Shape& b) {
  Shape output(std::max(a.size(), b.size()));
  if (output.size() > Binary::kMaxRank) {
    return Unsupported("shapes ", a, " and ", b, " have more than ", Binary::kMaxRank, " axes");
  }
  for (size_t i = 0; i < output.size(); ++i) {
    const size_t a_size = SizeFromEnd(a, i);
    const size_t b_size = SizeFromEnd(b, i);
    if (a_size != b_size && a_size != 1 && b_size != 1) {
      return InvalidArgument("shapes ", a, " and ", b, " do not broadcast");
    }
    output[output.size() - 1 - i] = a_size == 1 ? b_size : a_size;
  }
  return output;
}

LoopPlan PlanLoops(const Shape& a, const Shape& b) {
  if (SaturatingProduct(a) == 0 || SaturatingProduct(b) == 0) return {};
  const std::vector<Loop> axes = MergeAxes(a, b);
  LoopPlan best = CutAt(axes, 0, std::min(axes[0].count, kMaxBlock));

  // A short inner axis makes short calls. Longer blocks span several axes, at the price of
  // gathering what repeats within them; small tensors do best with blocks below the limit.
  size_t inner = axes[0].count;
  for (size_t cut = 1; cut < axes.size() && 2 * inner <= LoopPlan::kMaxGathered; ++cut) {
    const size_t most = std::min(axes[cut].count, LoopPlan::kMaxGathered / inner);
    for (size_t rows = most; rows >= 2; rows /= 2) {
      LoopPlan plan = CutAt(axes, cut, rows);
      if (Cost(plan) < Cost(best)) best = std::move(plan);
    }
    inner *= axes[cut].count;
    if (inner > LoopPlan::kMaxGathered) break;
  }
  for (size_t side = 0; side < 2; ++side) {
    if (best.access[side] != Access::kGathered) continue;
    best.offsets[side] = GatherOffsets(axes, side, best.block_size);
  }
  return best;
}

}  // namespace kernsmith
