#include "src/operators/attention/strided_view.h"

#include <numeric>
#include <utility>

#include "src/base/sizes.h"

namespace kernsmith {
namespace {

LoopNest<1> OneLoop(size_t size, ptrdiff_t stride) {
  LoopNest<1> nest;
  nest.AddInnermost({size, {stride}});
  return nest;
}

LoopNest<1> Nested(LoopNest<1> outer, const LoopNest<1>& inner) {
  for (const Loop<1>& loop : inner.loops()) outer.AddInnermost(loop);
  return outer;
}

}  // namespace

Result<Loop<1>> TakeInnermost(LoopNest<1>& walk, size_t size) {
  const Loop<1> inner = walk.PopInnermost();
  if (size <= 1 || inner.size % size != 0) {
    return Unsupported("at these sizes, strides cannot stand in for its reshapes and transposes");
  }
  walk.AddInnermost({inner.size / size, {inner.strides[0] * static_cast<ptrdiff_t>(size)}});
  return Loop<1>{size, inner.strides};
}

StridedView::StridedView(const Shape& shape) {
  const Strides strides = DenseStrides(shape);
  for (size_t axis = 0; axis < shape.size(); ++axis)
    axes_.push_back(OneLoop(shape[axis], strides[axis]));
}

Shape StridedView::shape() const {
  Shape sizes;
  for (const LoopNest<1>& axis : axes_) sizes.push_back(axis.turns());
  return sizes;
}

Status StridedView::Reshape(const Shape& shape) {
  LoopNest<1> rest = Loops(rank());
  if (SaturatingProduct(shape) != rest.turns() || rest.turns() == 0) {
    return InvalidArgument("it cannot reshape ", this->shape(), " to ", shape);
  }
  axes_.assign(shape.size(), {});
  for (size_t axis = shape.size(); axis-- > 0;) {
    for (size_t wanted = shape[axis]; wanted > 1;) {
      KERNSMITH_ASSIGN_OR_RETURN(const Loop<1> part,
                                 TakeInnermost(rest, std::gcd(wanted, rest.innermost().size)));
      axes_[axis] = Nested(OneLoop(part.size, part.strides[0]), axes_[axis]);
      wanted /= part.size;
    }
  }
  return {};
}

Status StridedView::Transpose(std::span<const int64_t> permutation) {
  std::vector<LoopNest<1>> moved;
  std::vector<bool> is_taken(rank());
  for (const int64_t listed : permutation) {
    KERNSMITH_ASSIGN_OR_RETURN(const size_t axis, ResolveAxis(listed, rank()));
    if (is_taken[axis]) return InvalidArgument("a permutation lists axis ", axis, " twice");
    is_taken[axis] = true;
    moved.push_back(axes_[axis]);
  }
  if (moved.size() != rank()) {
    return InvalidArgument("a permutation of ", moved.size(), " axes does not suit ", shape());
  }
  axes_ = std::move(moved);
  return {};
}

Status StridedView::BroadcastTo(const Shape& shape) {
  KERNSMITH_ASSIGN_OR_RETURN(const Shape both, BroadcastShapes(this->shape(), shape));
  if (both != shape || SaturatingProduct(shape) > PTRDIFF_MAX) {
    return InvalidArgument("it cannot broadcast ", this->shape(), " to ", shape);
  }
  axes_.insert(axes_.begin(), shape.size() - rank(), {});
  for (size_t axis = 0; axis < rank(); ++axis) {
    if (axes_[axis].turns() == 1) axes_[axis] = OneLoop(shape[axis], 0);
  }
  return {};
}

Status StridedView::Repeat(int64_t axis, size_t count) {
  KERNSMITH_ASSIGN_OR_RETURN(const size_t index, ResolveAxis(axis, rank()));
  if (count == 0 || SaturatingProduct({count, SaturatingProduct(shape())}) > PTRDIFF_MAX) {
    return InvalidArgument("it cannot join ", count, " copies of ", shape());
  }
  axes_[index] = Nested(OneLoop(count, 0), axes_[index]);
  return {};
}

LoopNest<1> StridedView::Loops(size_t end) const {
  LoopNest<1> loops;
  for (size_t axis = 0; axis < end; ++axis) loops = Nested(std::move(loops), axes_[axis]);
  return loops;
}

Result<size_t> StridedView::Stride(size_t axis) const {
  LoopNest<1> walk = axes_[axis];
  if (walk.turns() == 1) return size_t{1};
  KERNSMITH_ASSIGN_OR_RETURN(const Loop<1> loop, TakeInnermost(walk, walk.turns()));
  return static_cast<size_t>(loop.strides[0]);
}

}  // namespace kernsmith
