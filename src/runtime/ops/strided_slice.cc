// STRIDED_SLICE: NumPy's basic indexing, spelled as three vectors and masks.

#include <algorithm>
#include <utility>

#include "src/runtime/ops/moving.h"

namespace kernsmith {
namespace {

constexpr size_t kMaskBits = 32;

struct Masks {
  int64_t begin_mask = 0, end_mask = 0, ellipsis_mask = 0, new_axis_mask = 0, shrink_axis_mask = 0;
  bool end_is_offset = false;
};

// One of the comma-separated items of an index expression.
struct Index {
  int64_t begin, end, step;
  bool open_begin, open_end, ellipsis, new_axis, shrink;
};

Result<std::vector<Index>> ReadIndices(const NodeView& node, const Masks& options) {
  const std::vector<int64_t> begin = node.Integers(1);
  const std::vector<int64_t> end = node.Integers(2);
  const std::vector<int64_t> step = node.Integers(3);
  if (begin.size() != end.size() || begin.size() != step.size() || begin.size() > kMaskBits) {
    return InvalidArgument("begin, end and strides have ", begin.size(), ", ", end.size(), " and ",
                           step.size(), " elements");
  }
  // No axis is this long, so clamping changes no result, and it rules out overflow.
  const auto bounded = [](int64_t value) {
    return std::clamp<int64_t>(value, -INT32_MAX, INT32_MAX);
  };
  std::vector<Index> indices(begin.size());
  for (size_t i = 0; i < indices.size(); ++i) {
    if (step[i] == 0) return InvalidArgument("stride ", i, " is 0");
    const auto has = [i](int64_t mask) { return (static_cast<uint32_t>(mask) >> i & 1) != 0; };
    indices[i] = {
        .begin = bounded(begin[i]),
        .end = bounded(end[i]),
        .step = bounded(step[i]),
        .open_begin = has(options.begin_mask),
        .open_end = has(options.end_mask),
        .ellipsis = has(options.ellipsis_mask),
        .new_axis = has(options.new_axis_mask) && !has(options.ellipsis_mask),
        .shrink = has(options.shrink_axis_mask),
    };
  }
  return indices;
}

Result<SliceAxis> Resolve(const Index& index, size_t axis_size, bool end_is_offset) {
  const auto size = static_cast<int64_t>(axis_size);
  const auto from_start = [size](int64_t position) {
    return position < 0 ? position + size : position;
  };
  if (index.shrink) {
    const int64_t position = index.open_begin ? 0 : from_start(index.begin);
    if (position < 0 || position >= size) {
      return InvalidArgument("index ", index.begin, " is outside an axis of size ", size);
    }
    return SliceAxis{.first = static_cast<size_t>(position), .count = 1};
  }
  // A slice runs from its first index toward one past its last.
  const int64_t widest_begin = index.step > 0 ? 0 : size - 1;
  const int64_t widest_end = index.step > 0 ? size : -1;
  const auto place = [&](int64_t position) {
    return std::clamp(from_start(position), std::min(widest_begin, widest_end),
                      std::max(widest_begin, widest_end));
  };
  const int64_t begin = index.open_begin ? widest_begin : place(index.begin);
  const int64_t end = index.open_end ? widest_end : place(index.end + (end_is_offset ? begin : 0));
  const int64_t count = (end - begin + index.step + (index.step > 0 ? -1 : 1)) / index.step;
  if (count <= 0) return SliceAxis{};
  return SliceAxis{static_cast<size_t>(begin), static_cast<size_t>(count),
                   static_cast<ptrdiff_t>(index.step)};
}

// The view has an axis for each of the input's, and the output has those that the indices leave.
Result<ViewOperator::Viewed> ViewOf(const NodeView& node, const Masks& masks) {
  const Tensor& input = node.input();
  KERNSMITH_ASSIGN_OR_RETURN(const std::vector<Index> indices, ReadIndices(node, masks));
  size_t ellipses = 0;
  size_t indexed_axes = 0;
  for (const Index& index : indices) {
    if (!index.new_axis) ++(index.ellipsis ? ellipses : indexed_axes);
  }
  if (ellipses > 1) return InvalidArgument("it has ", ellipses, " ellipses");
  if (indexed_axes > input.shape.size()) {
    return InvalidArgument("it indexes ", indexed_axes, " axes of ", input.shape);
  }

  std::vector<SliceAxis> slices;
  Shape shape;
  const auto keep_other_axes = [&] {
    for (size_t i = indexed_axes; i < input.shape.size(); ++i) {
      shape.push_back(input.shape[slices.size()]);
      slices.push_back({.count = shape.back()});
    }
  };
  for (const Index& index : indices) {
    if (index.ellipsis) {
      keep_other_axes();
    } else if (index.new_axis) {
      shape.push_back(1);
    } else {
      KERNSMITH_ASSIGN_OR_RETURN(const SliceAxis slice,
                                 Resolve(index, input.shape[slices.size()], masks.end_is_offset));
      slices.push_back(slice);
      if (!index.shrink) shape.push_back(slice.count);
    }
  }
  if (ellipses == 0) keep_other_axes();

  KERNSMITH_ASSIGN_OR_RETURN(View view, SlicedView(input.shape, slices));
  return ViewOperator::Viewed{std::move(view), std::move(shape)};
}

class StridedSlice final : public ViewOperator {
 public:
  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(4));
    for (size_t i = 1; i < 4; ++i) KERNSMITH_RETURN_IF_ERROR(node.PlanWithIntegers(i, "bounds"));
    node.Read("begin_mask", masks_.begin_mask);
    node.Read("end_mask", masks_.end_mask);
    node.Read("ellipsis_mask", masks_.ellipsis_mask);
    node.Read("new_axis_mask", masks_.new_axis_mask);
    node.Read("shrink_axis_mask", masks_.shrink_axis_mask);
    node.Read("end_is_offset", masks_.end_is_offset);
    return node.ExpectOutputsLike();
  }

  Result<Viewed> Look(const NodeView& node) const override { return ViewOf(node, masks_); }

  // If it takes the whole first axis, however long that is.
  bool KeepsItemsApart(const BatchContext& node) const override {
    const std::vector<Index> indices = *ReadIndices(node, masks_);
    if (indices.empty()) return true;
    const Index& first = indices[0];
    if (first.ellipsis) return indices.size() <= node.input().shape.size();
    return (first.open_begin || first.begin == 0) && first.open_end && first.step == 1 &&
           !first.shrink && !first.new_axis;
  }

 private:
  Masks masks_;
};

}  // namespace

std::unique_ptr<Operator> MakeStridedSlice() { return std::make_unique<StridedSlice>(); }

}  // namespace kernsmith
