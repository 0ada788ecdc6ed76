#include "src/operators/movement/space_to_batch.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "src/base/errors.h"
#include "src/base/sizes.h"
#include "src/operators/movement/moves.h"

namespace kernsmith {
namespace {

// Each one can triple the number of moves.
constexpr size_t kMostSpatialAxes = 4;

// The number of images that one becomes.
Result<size_t> BlockVolume(const Shape& shape, std::span<const BlockAxis> axes) {
  if (axes.size() >= shape.size() || axes.size() > kMostSpatialAxes) {
    return InvalidArgument("blocks of rank ", axes.size(), " do not suit shape ", shape);
  }
  size_t volume = 1;
  for (const BlockAxis& axis : axes) volume = SaturatingProduct({volume, axis.block});
  if (volume == 0) return InvalidArgument("a block's size is 0");
  return volume;
}

void AddAxis(View& view, size_t size, ptrdiff_t stride, size_t first) {
  view.shape.push_back(size);
  view.strides.push_back(stride);
  view.offset += static_cast<ptrdiff_t>(first) * stride;
}

// Moves every element of `space` to `batch`. Along each spatial axis the image is at most three
// rectangles of blocks by places: the end of a block, whole blocks, and the start of one.
std::vector<Move> MovesToBatch(const Shape& space, const Shape& batch,
                               std::span<const BlockAxis> axes) {
  if (SaturatingProduct(space) == 0) return {{0, RepeatedView(space), RepeatedView(space)}};
  const Strides space_strides = DenseStrides(space), batch_strides = DenseStrides(batch);
  const auto inner = static_cast<size_t>(space_strides[axes.size()]);
  std::vector<Move> moves = {
      {0, {{space[0], inner}, {space_strides[0], 1}}, {{space[0], inner}, {batch_strides[0], 1}}}};
  ptrdiff_t place_stride = batch_strides[0] * static_cast<ptrdiff_t>(space[0]);
  for (size_t axis = axes.size(); axis > 0; --axis) {
    const auto [block, padding] = axes[axis - 1];
    std::vector<Move> cut;
    for (size_t first = 0; first < space[axis];) {
      const size_t place = (padding.before + first) % block, left = space[axis] - first;
      const size_t places = std::min(block - place, left);
      const size_t blocks = places == block ? left / block : 1;
      for (Move move : moves) {
        AddAxis(move.from, blocks, static_cast<ptrdiff_t>(places) * space_strides[axis], 0);
        AddAxis(move.from, places, space_strides[axis], first);
        AddAxis(move.to, blocks, batch_strides[axis], (padding.before + first) / block);
        AddAxis(move.to, places, place_stride, place);
        cut.push_back(std::move(move));
      }
      first += blocks * places;
    }
    moves = std::move(cut);
    place_stride *= static_cast<ptrdiff_t>(block);
  }
  return moves;
}

}  // namespace

Result<Shape> SpaceToBatchShape(const Shape& shape, std::span<const BlockAxis> axes) {
  KERNSMITH_ASSIGN_OR_RETURN(const size_t volume, BlockVolume(shape, axes));
  Shape batch = shape;
  batch[0] = SaturatingProduct({shape[0], volume});
  for (size_t axis = 1; axis <= axes.size(); ++axis) {
    const auto [block, padding] = axes[axis - 1];
    const size_t padded = SaturatingSum(shape[axis], SaturatingSum(padding.before, padding.after));
    if (padded % block != 0 || padded == SIZE_MAX) {
      return InvalidArgument("axis ", axis, " has ", padded, " elements once padded, which is not ",
                             "a whole number of blocks of ", block);
    }
    batch[axis] = padded / block;
  }
  return batch;
}

Result<Shape> BatchToSpaceShape(const Shape& shape, std::span<const BlockAxis> axes) {
  KERNSMITH_ASSIGN_OR_RETURN(const size_t volume, BlockVolume(shape, axes));
  if (shape[0] % volume != 0) {
    return InvalidArgument("a batch of ", shape[0], " is not a whole number of blocks of ", volume);
  }
  Shape space = shape;
  space[0] /= volume;
  for (size_t axis = 1; axis <= axes.size(); ++axis) {
    const auto [block, crop] = axes[axis - 1];
    const size_t whole = SaturatingProduct({shape[axis], block});
    const size_t cropped = SaturatingSum(crop.before, crop.after);
    if (cropped > whole) {
      return InvalidArgument("it crops ", cropped, " of the ", whole, " elements of axis ", axis);
    }
    space[axis] = whole - cropped;
  }
  return space;
}

StepResult PlanSpaceToBatch(const Shape& shape, std::span<const BlockAxis> axes,
                            const TensorFormat& format, const KernelChoice& choice) {
  KERNSMITH_ASSIGN_OR_RETURN(const Shape batch, SpaceToBatchShape(shape, axes));
  std::vector<Move> moves = MovesToBatch(shape, batch, axes);
  if (SaturatingProduct(batch) != SaturatingProduct(shape)) {
    moves.insert(moves.begin(), FillMove(Move::kZero, batch));
  }
  return PlanMoves(moves, format, choice);
}

StepResult PlanBatchToSpace(const Shape& shape, std::span<const BlockAxis> axes, DataType type,
                            const KernelChoice& choice) {
  KERNSMITH_ASSIGN_OR_RETURN(const Shape space, BatchToSpaceShape(shape, axes));
  std::vector<Move> moves = MovesToBatch(space, shape, axes);
  for (Move& move : moves) std::swap(move.from, move.to);
  return PlanMoves(moves, {type}, choice);
}

}  // namespace kernsmith
