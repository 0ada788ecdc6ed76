// EMBEDDING_LOOKUP: for each id, a row of the table, which is dequantized if the output is float.

#include "src/base/sizes.h"
#include "src/operators/lowbit/embedding.h"
#include "src/runtime/operator.h"

namespace kernsmith {
namespace {

constexpr size_t kIds = 0, kTable = 1;

class EmbeddingLookup final : public Operator {
 public:
  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(2));
    KERNSMITH_RETURN_IF_ERROR(node.ExpectType(node.input(kIds), {DataType::kInt32}, "its ids"));
    const Tensor& table = node.input(kTable);
    format_ = table.format;
    if (!Dequantizes(node)) return node.ExpectOutputsLike(kTable);
    KERNSMITH_RETURN_IF_ERROR(node.ExpectType(
        table, {DataType::kInt8, DataType::kUint8, DataType::kInt4, DataType::kInt2}, "its table"));
    if (table.channels.block_size == 0 && !table.channels.scales.empty() &&
        table.channels.axis != 0) {
      return Unsupported("its table has scales along axis ", table.channels.axis,
                         ", not for each row");
    }
    node.AllowWeightFormat(kTable);
    return {};
  }

  Status InferShapes(ShapeContext& node) const override {
    const Shape &ids = node.input(kIds).shape, &table = node.input(kTable).shape;
    if (table.size() < 2) return InvalidArgument("its table cannot have shape ", table);
    Shape shape = ids;
    shape.insert(shape.end(), table.begin() + 1, table.end());
    return node.SetOutputShape(shape);
  }

  StepResult Plan(const KernelContext& node) const override {
    const Tensor& tensor = node.input(kTable);
    EmbeddingTable table = {format_.type, tensor.shape[0],
                            SaturatingProduct(std::span(tensor.shape).subspan(1))};
    if (Dequantizes(node)) {
      const ChannelQuantization& channels = tensor.channels;
      table.scales = channels.scales.empty() ? std::span(&format_.scale, 1) : channels.scales;
      table.zero_points =
          channels.zero_points.empty() ? std::span(&format_.zero_point, 1) : channels.zero_points;
    }
    return PlanEmbeddingLookup(table, node.input(kIds).elements());
  }

  bool KeepsItemsApart(const BatchContext& node) const override {
    return node.OnlyBatched(kIds) && !node.input(kIds).shape.empty();
  }

 private:
  bool Dequantizes(const NodeView& node) const {
    return node.output().format.type == DataType::kFloat32 && format_.type != DataType::kFloat32;
  }

  TensorFormat format_;  // The table's.
};

}  // namespace

std::unique_ptr<Operator> MakeEmbeddingLookup() { return std::make_unique<EmbeddingLookup>(); }

}  // namespace kernsmith
