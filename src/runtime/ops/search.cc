// WHERE and UNIQUE. Their outputs' sizes depend on their input's values, so they plan with those.

#include <cstdint>
#include <cstring>
#include <map>

#include "src/operators/movement/moves.h"
#include "src/runtime/ops/moving.h"

namespace kernsmith {
namespace {

// Calls visit(i, bits) for each element. Zeros of either sign have the same bits.
template <class Bits, class Visit>
void ForEachOf(const Tensor& tensor, Bits negative_zero, Visit visit) {
  const auto* bytes = static_cast<const std::byte*>(tensor.data);
  for (size_t i = 0, count = tensor.elements(); i < count; ++i) {
    Bits bits;
    std::memcpy(&bits, bytes + i * sizeof(bits), sizeof(bits));
    visit(i, bits == negative_zero ? 0 : uint64_t{bits});
  }
}

template <class Visit>
void ForEachElement(const Tensor& tensor, Visit visit) {
  const DataType type = tensor.format.type;
  const bool is_float =
      type == DataType::kFloat32 || type == DataType::kFloat16 || type == DataType::kBfloat16;
  if (ElementSize(type) == 1) return ForEachOf<uint8_t>(tensor, 0, visit);
  if (ElementSize(type) == 2) return ForEachOf<uint16_t>(tensor, is_float ? 1u << 15 : 0, visit);
  if (ElementSize(type) == 4) return ForEachOf<uint32_t>(tensor, is_float ? 1u << 31 : 0, visit);
  ForEachOf<uint64_t>(tensor, 0, visit);
}

Status CheckSearched(CheckContext& node, size_t outputs) {
  KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(1, 0, outputs));
  if (node.input().format.type == DataType::kComplex64)
    return Unsupported("its input is complex64");
  node.PlanWith(0);
  return node.ExpectType(node.output(outputs - 1), {DataType::kInt32, DataType::kInt64},
                         "its output of indices");
}

// The coordinates of each element that is not zero, a row for each.
class Where final : public Operator {
 public:
  Status Check(CheckContext& node) override { return CheckSearched(node, 1); }

  Status InferShapes(ShapeContext& node) const override {
    const uint64_t zero = ZeroElement(node.input().format);
    size_t count = 0;
    ForEachElement(node.input(), [&](size_t, uint64_t bits) { count += bits != zero ? 1 : 0; });
    return node.SetOutputShape(Shape{count, node.input().shape.size()});
  }

  StepResult Plan(const KernelContext& node) const override {
    return PlanWriter(
        [input = node.input(), type = node.output().format.type](const StepArgs& args) {
          const uint64_t zero = ZeroElement(input.format);
          size_t first = 0;
          ForEachElement(input, [&](size_t i, uint64_t bits) {
            if (bits == zero) return;
            for (size_t axis = input.shape.size(); axis-- > 0; i /= input.shape[axis]) {
              WriteInteger(args.output(), type, first + axis, i % input.shape[axis]);
            }
            first += input.shape.size();
          });
        });
  }
};

// A vector's distinct values in the order in which they first come, and each element's index there.
class Unique final : public Operator {
 public:
  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(CheckSearched(node, 2));
    if (node.output().format.type == node.input().format.type) return {};
    return InvalidArgument("it cannot turn ", node.input().declared_type, " into ",
                           node.output().declared_type);
  }

  Status InferShapes(ShapeContext& node) const override {
    const Shape& shape = node.input().shape;
    if (shape.size() != 1) return InvalidArgument("input shape ", shape, " is not a vector's");
    KERNSMITH_RETURN_IF_ERROR(node.SetOutputShape(shape, 1));
    return node.SetOutputShape(Shape{Group(node.input()).firsts.size()});
  }

  StepResult Plan(const KernelContext& node) const override {
    const size_t bytes = ElementSize(node.input().format.type);
    const auto* input = static_cast<const std::byte*>(node.input().data);
    const DataType type = node.output(1).format.type;
    return PlanWriter([=, groups = Group(node.input())](const StepArgs& args) {
      for (size_t i = 0; i < groups.firsts.size(); ++i) {
        std::memcpy(args.output(0) + i * bytes, input + groups.firsts[i] * bytes, bytes);
      }
      for (size_t i = 0; i < groups.indices.size(); ++i) {
        WriteInteger(args.output(1), type, i, groups.indices[i]);
      }
    });
  }

 private:
  struct Groups {
    std::vector<size_t> firsts;  // Where each distinct value first comes.
    std::vector<size_t> indices;
  };

  static Groups Group(const Tensor& input) {
    std::map<uint64_t, size_t> seen;
    Groups groups;
    ForEachElement(input, [&](size_t i, uint64_t bits) {
      const auto [entry, is_new] = seen.try_emplace(bits, seen.size());
      if (is_new) groups.firsts.push_back(i);
      groups.indices.push_back(entry->second);
    });
    return groups;
  }
};

}  // namespace

std::unique_ptr<Operator> MakeWhere() { return std::make_unique<Where>(); }
std::unique_ptr<Operator> MakeUnique() { return std::make_unique<Unique>(); }

}  // namespace kernsmith
