// SCATTER_ND, SPARSE_TO_DENSE and ONE_HOT, which write a tensor at indices.

#include "src/operators/movement/scatter.h"

#include <span>

#include "src/base/quantization.h"
#include "src/base/sizes.h"
#include "src/runtime/ops/moving.h"

namespace kernsmith {
namespace {

// Inputs: indices, updates, shape. Updates with the same indices add up.
class ScatterNd final : public Operator {
 public:
  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(3));
    KERNSMITH_RETURN_IF_ERROR(ExpectIndices(node.input(0), "its input 0"));
    KERNSMITH_RETURN_IF_ERROR(node.PlanWithIntegers(2, "shape"));
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOutputsLike(1));
    return HoldsHalves(node.output()) ? node.LowerToFloat32() : Status();
  }

  Status InferShapes(ShapeContext& node) const override {
    KERNSMITH_ASSIGN_OR_RETURN(const Shape shape, ReadSizes(node, 2, "shape"));
    const Shape& indices = node.input(0).shape;
    if (indices.empty() || indices.back() > shape.size()) {
      return InvalidArgument("indices of shape ", indices, " do not suit ", shape);
    }
    Shape updates(indices.begin(), indices.end() - 1);
    updates.insert(updates.end(), shape.begin() + static_cast<ptrdiff_t>(indices.back()),
                   shape.end());
    if (node.input(1).shape != updates) {
      return InvalidArgument("its updates have shape ", node.input(1).shape, ", not ", updates);
    }
    return node.SetOutputShape(shape);
  }

  StepResult Plan(const KernelContext& node) const override {
    const std::span indices(node.input(0).shape);
    const TensorFormat &from = node.input(1).format, &to = node.output().format;
    const ScatterProblem problem = {node.output().shape, indices.back(),
                                    SaturatingProduct(indices.first(indices.size() - 1)), to.type,
                                    node.input(0).format.type};
    const bool are_numbers = (IsQuantized(to.type) || IsInt16Codes(to)) && to.scale != 0 &&
                             node.choice().requantization != Requantization::kTflite;
    return are_numbers ? PlanScatterAddCodes(problem, from, to) : PlanScatterAdd(problem);
  }
};

// Inputs: indices, shape, a value for each index or one for all, and the value elsewhere.
class SparseToDense final : public Operator {
 public:
  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(4));
    KERNSMITH_RETURN_IF_ERROR(ExpectIndices(node.input(0), "its input 0"));
    KERNSMITH_RETURN_IF_ERROR(node.PlanWithIntegers(1, "shape"));
    return MixElements(node, 2, 3, "SPARSE_TO_DENSE");
  }

  Status InferShapes(ShapeContext& node) const override {
    KERNSMITH_ASSIGN_OR_RETURN(const Shape shape, ReadSizes(node, 1, "shape"));
    const Shape &indices = node.input(0).shape, &values = node.input(2).shape;
    if (indices.size() > 2 || shape.size() != (indices.size() == 2 ? indices[1] : 1)) {
      return InvalidArgument("indices of shape ", indices, " do not suit ", shape);
    }
    if (!values.empty() && values != Shape{Count(node)}) {
      return InvalidArgument("values of shape ", values, " do not suit indices of shape ", indices);
    }
    KERNSMITH_RETURN_IF_ERROR(ExpectOneElement(node.input(3), "its default value"));
    return node.SetOutputShape(shape);
  }

  StepResult Plan(const KernelContext& node) const override {
    const Tensor& output = node.output();
    return PlanScatter({output.shape, output.shape.size(), Count(node), output.format.type,
                        node.input(0).format.type},
                       node.input(2).shape.empty(), node.choice());
  }

 private:
  static size_t Count(const NodeView& node) {
    return node.input(0).shape.empty() ? 1 : node.input(0).shape[0];
  }
};

// Inputs: indices, depth, the value at an index and the value elsewhere.
class OneHot final : public Operator {
 public:
  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(4));
    node.Read("axis", axis_);
    KERNSMITH_RETURN_IF_ERROR(ExpectIndices(node.input(0), "its input 0"));
    KERNSMITH_RETURN_IF_ERROR(node.PlanWithIntegers(1, "depth"));
    return MixElements(node, 2, 3, "ONE_HOT", {{"axis", axis_}});
  }

  Status InferShapes(ShapeContext& node) const override {
    for (size_t i = 1; i < 4; ++i) {
      KERNSMITH_RETURN_IF_ERROR(
          ExpectOneElement(node.input(i), i == 1 ? "its depth" : "each value"));
    }
    KERNSMITH_ASSIGN_OR_RETURN(const Shape depth, ReadSizes(node, 1, "depth"));
    Shape shape = node.input(0).shape;
    KERNSMITH_ASSIGN_OR_RETURN(const size_t axis, ResolveAxis(axis_, shape.size() + 1));
    shape.insert(shape.begin() + static_cast<ptrdiff_t>(axis), depth[0]);
    return node.SetOutputShape(std::move(shape));
  }

  StepResult Plan(const KernelContext& node) const override {
    const Tensor& output = node.output();
    return PlanOneHot(ViewFromAxis(output.shape, *ResolveAxis(axis_, output.shape.size())),
                      output.format.type, node.input(0).format.type, node.choice());
  }

  bool KeepsItemsApart(const BatchContext& node) const override {
    return node.OnlyBatched() && *ResolveAxis(axis_, node.output().shape.size()) != 0;
  }

 private:
  int64_t axis_ = 0;
};

}  // namespace

std::unique_ptr<Operator> MakeScatterNd() { return std::make_unique<ScatterNd>(); }
std::unique_ptr<Operator> MakeSparseToDense() { return std::make_unique<SparseToDense>(); }
std::unique_ptr<Operator> MakeOneHot() { return std::make_unique<OneHot>(); }

}  // namespace kernsmith
