#include "src/operators/attention/spelling.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "src/base/errors.h"
#include "src/base/sizes.h"
#include "src/operators/attention/strided_view.h"

namespace kernsmith {
namespace {

using enum AttentionPart;

constexpr size_t kMostAxes = 8;

Result<Shape> ToShape(const std::vector<int64_t>& sizes) {
  if (std::ranges::any_of(sizes, [](int64_t size) { return size < 1 || size > INT32_MAX; })) {
    return InvalidArgument("a view has an axis whose size is out of range");
  }
  return Shape(sizes.begin(), sizes.end());
}

Result<Shape> ReshapedShape(const Shape& shape, std::vector<int64_t> sizes) {
  const auto open = static_cast<size_t>(std::ranges::find(sizes, -1) - sizes.begin());
  if (open < sizes.size()) sizes[open] = 1;
  KERNSMITH_ASSIGN_OR_RETURN(Shape result, ToShape(sizes));
  if (open < sizes.size()) result[open] = SaturatingProduct(shape) / SaturatingProduct(result);
  if (SaturatingProduct(result) != SaturatingProduct(shape)) {
    return InvalidArgument("it cannot reshape ", shape, " to ", result);
  }
  return result;
}

Status Apply(const AttentionView& change, StridedView& view) {
  const std::vector<int64_t>& numbers = change.numbers;
  if (numbers.size() > kMostAxes) return Unsupported("a view has ", numbers.size(), " axes");
  if (change.kind == ViewKind::kTranspose) return view.Transpose(numbers);
  if (change.kind == ViewKind::kRepeat) {
    if (numbers.size() != 2) return InvalidArgument("a repeat takes an axis and a count");
    KERNSMITH_ASSIGN_OR_RETURN(const Shape count, ToShape({numbers[1]}));
    return view.Repeat(numbers[0], count[0]);
  }
  const bool reshapes = change.kind == ViewKind::kReshape;
  KERNSMITH_ASSIGN_OR_RETURN(const Shape shape,
                             reshapes ? ReshapedShape(view.shape(), numbers) : ToShape(numbers));
  return reshapes ? view.Reshape(shape) : view.BroadcastTo(shape);
}

Result<StridedView> ViewOfInput(const AttentionSpelling& spelling, AttentionPart part, bool swaps) {
  StridedView view(spelling.inputs[static_cast<size_t>(part)]);
  for (const AttentionView& change : spelling.views) {
    if (change.part == part) KERNSMITH_RETURN_IF_ERROR(Apply(change, view));
  }
  if (part != kMask && view.rank() < 2) return InvalidArgument(view.shape(), " is not a matrix");
  if (swaps) {
    std::vector<int64_t> order(view.rank());
    std::iota(order.begin(), order.end(), 0);
    std::swap(order[order.size() - 2], order.back());
    KERNSMITH_RETURN_IF_ERROR(view.Transpose(order));
  }
  return view;
}

// The scores are never stored, so each of their rows must stay a row.
Status ReshapeScores(const AttentionSpelling& spelling, AttentionPart part, Shape& shape) {
  const size_t key_count = shape.back();
  for (const AttentionView& change : spelling.views) {
    if (change.part != part) continue;
    if (change.kind != ViewKind::kReshape) return Unsupported("scores can only be reshaped");
    KERNSMITH_ASSIGN_OR_RETURN(shape, ReshapedShape(shape, change.numbers));
  }
  if (shape.empty() || shape.back() != key_count) {
    return Unsupported("the scores' last axis is not that of the keys in ", shape);
  }
  return {};
}

Shape WithLastTwo(Shape batch, size_t rows, size_t columns) {
  batch.push_back(rows);
  batch.push_back(columns);
  return batch;
}

// The shape of left . right. Broadcasts `right` to its leading axes.
Result<Shape> Multiply(const Shape& left, StridedView& right) {
  const Shape own = right.shape();
  if (left.size() < 2 || left.back() != own[own.size() - 2]) {
    return InvalidArgument("it cannot multiply ", left, " by ", own);
  }
  KERNSMITH_ASSIGN_OR_RETURN(const Shape batch, BroadcastShapes({left.begin(), left.end() - 2},
                                                                {own.begin(), own.end() - 2}));
  KERNSMITH_RETURN_IF_ERROR(right.BroadcastTo(WithLastTwo(batch, left.back(), own.back())));
  Shape product = WithLastTwo(batch, left[left.size() - 2], own.back());
  if (SaturatingProduct(product) > PTRDIFF_MAX) return Unsupported(product, " is too large");
  return product;
}

// Where the keys or values start for each row of a product of this shape.
LoopNest<1> MatrixOfEachRow(const StridedView& right, const Shape& product) {
  LoopNest<1> loops = right.Loops(right.rank() - 2);
  loops.AddInnermost({product[product.size() - 2], {0}});
  return loops;
}

// The walk over a view's rows, and the stride within one.
Status TakeRows(const StridedView& view, LoopNest<1>& walk, size_t& stride) {
  KERNSMITH_ASSIGN_OR_RETURN(stride, view.Stride(view.rank() - 1));
  walk = view.Loops(view.rank() - 1);
  return {};
}

// Follows the output's views forward for its shape, and then backward for where the product goes.
Result<StridedView> ViewOfOutput(const AttentionSpelling& spelling, Shape& shape) {
  std::vector<AttentionView> inverses;
  for (const AttentionView& change : spelling.views) {
    if (change.part != kOutput) continue;
    if (change.kind > ViewKind::kTranspose) return Unsupported("the output cannot be repeated");
    StridedView view(shape);
    KERNSMITH_RETURN_IF_ERROR(Apply(change, view));
    AttentionView inverse{kOutput, change.kind, {shape.begin(), shape.end()}};
    for (size_t axis = 0; change.kind == ViewKind::kTranspose && axis < shape.size(); ++axis) {
      inverse.numbers[*ResolveAxis(change.numbers[axis], shape.size())] =
          static_cast<int64_t>(axis);
    }
    inverses.insert(inverses.begin(), std::move(inverse));
    shape = view.shape();
  }
  StridedView view(shape);
  for (const AttentionView& inverse : inverses) KERNSMITH_RETURN_IF_ERROR(Apply(inverse, view));
  return view;
}

Result<AttentionOperand> Layout(const StridedView& view, size_t key_axis, size_t depth_axis) {
  AttentionOperand operand = {.depth = view.shape()[depth_axis]};
  KERNSMITH_ASSIGN_OR_RETURN(operand.key_stride, view.Stride(key_axis));
  KERNSMITH_ASSIGN_OR_RETURN(operand.depth_stride, view.Stride(depth_axis));
  return operand;
}

}  // namespace

// Every operand becomes a walk over the rows of the scores, which reshapes leave in their order.
[[gnu::cold]] Result<ResolvedAttention> ResolveAttention(const AttentionSpelling& spelling) {
  using Operand = AttentionProblem::Operand;
  std::array<LoopNest<1>, Operand::kOperands> walks;
  AttentionProblem problem = {.scale = spelling.scale};

  KERNSMITH_ASSIGN_OR_RETURN(StridedView query, ViewOfInput(spelling, kQuery, /*swaps=*/false));
  KERNSMITH_ASSIGN_OR_RETURN(StridedView keys,
                             ViewOfInput(spelling, kKeys, spelling.keys_transposed));
  KERNSMITH_ASSIGN_OR_RETURN(Shape shape, Multiply(query.shape(), keys));
  KERNSMITH_ASSIGN_OR_RETURN(problem.keys, Layout(keys, keys.rank() - 1, keys.rank() - 2));
  problem.key_count = shape.back();
  Shape query_shape = shape;
  query_shape.back() = problem.keys.depth;
  KERNSMITH_RETURN_IF_ERROR(query.BroadcastTo(query_shape));
  KERNSMITH_RETURN_IF_ERROR(TakeRows(query, walks[Operand::kQuery], problem.query_stride));
  walks[Operand::kKeys] = MatrixOfEachRow(keys, shape);
  const size_t rows = walks[Operand::kQuery].turns();

  KERNSMITH_RETURN_IF_ERROR(ReshapeScores(spelling, kScores, shape));
  if (spelling.has_mask) {
    KERNSMITH_ASSIGN_OR_RETURN(StridedView mask, ViewOfInput(spelling, kMask, /*swaps=*/false));
    KERNSMITH_ASSIGN_OR_RETURN(shape, BroadcastShapes(shape, mask.shape()));
    if (shape.back() != problem.key_count) return Unsupported("its mask has more keys than it");
    KERNSMITH_RETURN_IF_ERROR(mask.BroadcastTo(shape));
    size_t stride = 0;
    KERNSMITH_RETURN_IF_ERROR(TakeRows(mask, walks[Operand::kMask], stride));
    if (stride != 1) return Unsupported("its mask does not have a number for each key in turn");
    problem.mask_rows = SaturatingProduct(spelling.inputs[Operand::kMask]) / problem.key_count;
  } else {
    walks[Operand::kMask].AddInnermost({rows, {0}});
  }
  KERNSMITH_RETURN_IF_ERROR(ReshapeScores(spelling, kMaskedScores, shape));
  KERNSMITH_RETURN_IF_ERROR(ReshapeScores(spelling, kWeights, shape));

  KERNSMITH_ASSIGN_OR_RETURN(StridedView values,
                             ViewOfInput(spelling, kValues, spelling.values_transposed));
  KERNSMITH_ASSIGN_OR_RETURN(shape, Multiply(shape, values));
  KERNSMITH_ASSIGN_OR_RETURN(problem.values, Layout(values, values.rank() - 2, values.rank() - 1));
  walks[Operand::kValues] = MatrixOfEachRow(values, shape);
  if (walks[Operand::kValues].turns() != rows) {
    return Unsupported("its mask or its values broadcast the scores to more elements");
  }
  KERNSMITH_ASSIGN_OR_RETURN(const StridedView output, ViewOfOutput(spelling, shape));
  KERNSMITH_RETURN_IF_ERROR(TakeRows(output, walks[Operand::kOutput], problem.output_stride));

  KERNSMITH_ASSIGN_OR_RETURN(problem.axes, MatchLoops(std::move(walks)));
  for (const auto& axis : problem.axes) {
    if (static_cast<size_t>(axis.strides[Operand::kMask]) % problem.key_count != 0) {
      return Unsupported("the rows of its mask overlap");
    }
  }
  return ResolvedAttention{std::move(problem), std::move(shape)};
}

}  // namespace kernsmith
