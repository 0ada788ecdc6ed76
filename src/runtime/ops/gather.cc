// GATHER, GATHER_ND and REVERSE_SEQUENCE, which read a tensor at indices.

#include "src/operators/movement/gather.h"

#include <algorithm>
#include <span>

#include "src/base/sizes.h"
#include "src/runtime/ops/moving.h"

namespace kernsmith {
namespace {

using Sizes = std::span<const size_t>;

Shape Join(std::initializer_list<Sizes> parts) {
  Shape shape;
  for (const Sizes part : parts) shape.insert(shape.end(), part.begin(), part.end());
  return shape;
}

Status CheckIndexed(CheckContext& node) {
  KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(2));
  KERNSMITH_RETURN_IF_ERROR(ExpectIndices(node.input(1), "its input 1"));
  return node.ExpectOutputsLike();
}

// Along one axis. The tensor and the indices have their first `batch_dims` axes in common.
class Gather final : public Operator {
 public:
  Status Check(CheckContext& node) override {
    node.Read("axis", axis_);
    node.Read("batch_dims", batch_dims_);
    return CheckIndexed(node);
  }

  Status InferShapes(ShapeContext& node) const override {
    KERNSMITH_ASSIGN_OR_RETURN(const Axes axes, Resolve(node));
    const Sizes shape = node.input().shape, indices = node.input(1).shape;
    return node.SetOutputShape(Join({shape.first(axes.indexed), indices.subspan(axes.common),
                                     shape.subspan(axes.indexed + 1)}));
  }

  StepResult Plan(const KernelContext& node) const override {
    const auto [common, axis] = *Resolve(node);
    const Sizes shape = node.input().shape, indices = node.input(1).shape;
    return PlanGather({.batches = SaturatingProduct(shape.first(common)),
                       .outer = SaturatingProduct(shape.subspan(common, axis - common)),
                       .indexed = {shape[axis]},
                       .inner = SaturatingProduct(shape.subspan(axis + 1)),
                       .count = SaturatingProduct(indices.subspan(common)),
                       .type = node.input().format.type,
                       .index_type = node.input(1).format.type},
                      node.choice());
  }

  bool KeepsItemsApart(const BatchContext& node) const override {
    const auto [common, axis] = *Resolve(node);
    if (common > 0) return node.is_batched(0) && node.is_batched(1);
    return node.OnlyBatched(axis == 0 ? 1 : 0);
  }

 private:
  struct Axes {
    size_t common;
    size_t indexed;
  };

  Result<Axes> Resolve(const NodeView& node) const {
    const Shape &shape = node.input().shape, &indices = node.input(1).shape;
    KERNSMITH_ASSIGN_OR_RETURN(const size_t axis, ResolveAxis(axis_, shape.size()));
    const int64_t common =
        batch_dims_ + (batch_dims_ < 0 ? static_cast<int64_t>(indices.size()) : 0);
    if (static_cast<uint64_t>(common) > std::min(axis, indices.size()) ||
        !std::equal(shape.begin(), shape.begin() + static_cast<ptrdiff_t>(common),
                    indices.begin())) {
      return InvalidArgument("batch_dims ", batch_dims_, " does not suit axis ", axis, " of shape ",
                             shape, " and indices of shape ", indices);
    }
    return Axes{static_cast<size_t>(common), axis};
  }

  int64_t axis_ = 0;
  int64_t batch_dims_ = 0;
};

// The last axis of the indices holds an index for each of the tensor's first few axes.
class GatherNd final : public Operator {
 public:
  Status Check(CheckContext& node) override { return CheckIndexed(node); }

  Status InferShapes(ShapeContext& node) const override {
    const Sizes shape = node.input().shape, indices = node.input(1).shape;
    if (indices.empty() || indices.back() > shape.size()) {
      return InvalidArgument("indices of shape ", node.input(1).shape, " do not suit ",
                             node.input().shape);
    }
    return node.SetOutputShape(
        Join({indices.first(indices.size() - 1), shape.subspan(indices.back())}));
  }

  StepResult Plan(const KernelContext& node) const override {
    const Sizes shape = node.input().shape, indices = node.input(1).shape;
    return PlanGather({.indexed = Join({shape.first(indices.back())}),
                       .inner = SaturatingProduct(shape.subspan(indices.back())),
                       .count = SaturatingProduct(indices.first(indices.size() - 1)),
                       .type = node.input().format.type,
                       .index_type = node.input(1).format.type},
                      node.choice());
  }

  bool KeepsItemsApart(const BatchContext& node) const override {
    return node.OnlyBatched(1) && node.input(1).shape.size() > 1;
  }
};

class ReverseSequence final : public Operator {
 public:
  Status Check(CheckContext& node) override {
    node.Read("batch_axis", batch_axis_);
    node.Read("sequence_axis", sequence_axis_);
    return CheckIndexed(node);
  }

  Status InferShapes(ShapeContext& node) const override {
    const Shape& shape = node.input().shape;
    KERNSMITH_ASSIGN_OR_RETURN(const size_t batch, ResolveAxis(batch_axis_, shape.size()));
    KERNSMITH_ASSIGN_OR_RETURN(const size_t sequence, ResolveAxis(sequence_axis_, shape.size()));
    if (batch == sequence)
      return InvalidArgument("its batch and its sequences are both axis ", batch);
    if (node.input(1).shape != Shape{shape[batch]}) {
      return InvalidArgument("lengths of shape ", node.input(1).shape, " do not suit a batch of ",
                             shape[batch]);
    }
    return node.SetOutputShape(shape);
  }

  StepResult Plan(const KernelContext& node) const override {
    const Shape& shape = node.input().shape;
    return PlanReverseSequence(shape, *ResolveAxis(batch_axis_, shape.size()),
                               *ResolveAxis(sequence_axis_, shape.size()), node.input().format.type,
                               node.input(1).format.type, node.choice());
  }

 private:
  int64_t batch_axis_ = 0;
  int64_t sequence_axis_ = 0;
};

}  // namespace

std::unique_ptr<Operator> MakeGather() { return std::make_unique<Gather>(); }
std::unique_ptr<Operator> MakeGatherNd() { return std::make_unique<GatherNd>(); }
std::unique_ptr<Operator> MakeReverseSequence() { return std::make_unique<ReverseSequence>(); }

}  // namespace kernsmith
