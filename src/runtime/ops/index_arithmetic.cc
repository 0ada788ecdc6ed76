#include "src/runtime/ops/index_arithmetic.h"

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "src/base/quantization.h"

namespace kernsmith {
namespace {

int64_t Apply(BinaryOp op, int64_t a, int64_t b) {
  const auto x = static_cast<uint64_t>(a), y = static_cast<uint64_t>(b);
  switch (op) {
    case BinaryOp::kAdd:
      return static_cast<int64_t>(x + y);
    case BinaryOp::kSubtract:
      return static_cast<int64_t>(x - y);
    case BinaryOp::kMultiply:
      return static_cast<int64_t>(x * y);
    case BinaryOp::kDivide:
      return b == 0 ? 0 : b == -1 ? static_cast<int64_t>(-x) : a / b;
    case BinaryOp::kMinimum:
      return std::min(a, b);
    case BinaryOp::kMaximum:
      return std::max(a, b);
    default:
      return static_cast<int64_t>((x - y) * (x - y));
  }
}

class IndexArithmeticStep final : public Step {
 public:
  IndexArithmeticStep(const NodeContext& node, BinaryOp op)
      : op_(op),
        range_(ActivationRange(node.options().activation)),
        element_size_(ElementSize(node.output().format.type)),
        count_(node.output().elements()),
        shapes_{node.input(0).shape, node.input(1).shape},
        shape_(node.output().shape) {}

  void Run(const StepArgs& args) const override {
    for (size_t i = 0; i < count_; ++i) {
      int64_t value = Apply(op_, Operand(args, 0, i), Operand(args, 1, i));
      if (element_size_ == 4) value = static_cast<int32_t>(value);
      if (static_cast<float>(value) < range_.min) value = static_cast<int64_t>(range_.min);
      if (static_cast<float>(value) > range_.max) value = static_cast<int64_t>(range_.max);
      // Every target is little-endian.
      std::memcpy(static_cast<std::byte*>(args.outputs[0]) + i * element_size_, &value,
                  element_size_);
    }
  }

 private:
  // The element of an input that output element `index` reads.
  int64_t Operand(const StepArgs& args, size_t input, size_t index) const {
    const Shape& own = shapes_[input];
    size_t offset = 0, stride = element_size_;
    for (size_t back = 1; back <= own.size(); ++back) {
      const size_t size = own[own.size() - back];
      offset += index % size * stride;
      stride *= size;
      index /= shape_[shape_.size() - back];
    }
    int64_t value = 0;
    std::memcpy(&value, static_cast<const std::byte*>(args.inputs[input]) + offset, element_size_);
    return element_size_ == 4 ? static_cast<int32_t>(value) : value;
  }

  BinaryOp op_;
  FloatRange range_;
  size_t element_size_, count_;
  Shape shapes_[2];
  Shape shape_;
};

}  // namespace

bool IsIndexArithmetic(const NodeContext& node, BinaryOp op) {
  const DataType type = node.output().format.type;
  const bool has_kernel = type == DataType::kInt32 && op == BinaryOp::kMultiply;
  return (type == DataType::kInt32 || type == DataType::kInt64) && !has_kernel &&
         op != BinaryOp::kPrelu && node.input(0).format.type == type &&
         node.input(1).format.type == type;
}

StepResult PrepareIndexArithmetic(NodeContext& node, BinaryOp op) {
  return MakeStep<IndexArithmeticStep>(node, op);
}

}  // namespace kernsmith
