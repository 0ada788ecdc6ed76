#include "src/kernels/matmul/operand.h"

#include <cstddef>
#include <cstdint>

#include "src/base/sizes.h"

namespace kernsmith {
namespace {

using Order = OperandLayout::Order;

struct TypeFacts {
  const char* name;
  DataType operand;
  DataType product;
};

// In the order of MatMulType.
constexpr TypeFacts kTypeFacts[] = {
    {"f32", DataType::kFloat32, DataType::kFloat32},
    {"f16", DataType::kFloat16, DataType::kFloat16},
    {"s8s32", DataType::kInt8, DataType::kInt32},
    {"s8s16", DataType::kInt8, DataType::kInt16},
    {"s16s32", DataType::kInt16, DataType::kInt32},
    {"qu8s32", DataType::kUint8, DataType::kInt32},
};

// Packing takes the zero point off where the wider type has room, and otherwise moves it with the
// codes when it changes their signedness.
int32_t PackedZeroPoint(const OperandLayout& source, DataType packed) {
  if (packed == source.type) return source.zero_point;
  if (ElementSize(packed) > 1) return 0;
  return source.zero_point + (packed == DataType::kUint8 ? 128 : -128);
}

// All that the kernel asks of an operand: any stride will do.
OperandLayout KernelLayout(const MatMulKernel& kernel, Side side) {
  const DataType type = side == Side::kLeft ? kernel.left_type : kernel.right_type;
  const size_t block = kernel.block;
  if (side == Side::kLeft) {
    if (kernel.form == MatMulForm::kTall)
      return {.type = type, .width = kernel.lanes, .group = kernel.group};
    if (kernel.form != MatMulForm::kBlocked) return {.type = type};
    return {.type = type, .width = block, .group = kernel.group};
  }
  if (kernel.form == MatMulForm::kInner) return {.type = type};
  if (kernel.form == MatMulForm::kPanels) {
    return {.type = type, .width = kernel.columns, .group = kernel.group};
  }
  return {.type = type, .order = Order::kSlabs, .group = block};
}

}  // namespace

DataType OperandType(MatMulType type) { return kTypeFacts[static_cast<size_t>(type)].operand; }
DataType ProductType(MatMulType type) { return kTypeFacts[static_cast<size_t>(type)].product; }
const char* MatMulTypeName(MatMulType type) { return kTypeFacts[static_cast<size_t>(type)].name; }

MatMulType TypeOf(const MatMulKernel& kernel) {
  const TypeFacts* facts = kTypeFacts;
  while (facts->operand != kernel.operand_type || facts->product != kernel.product_type) ++facts;
  return static_cast<MatMulType>(facts - kTypeFacts);
}

MatMulLayout LayoutOf(const MatMulKernel& kernel) {
  if (kernel.block == 1) return MatMulLayout::kRowMajor;
  return kernel.block == 4 ? MatMulLayout::kMk4 : MatMulLayout::kMk8;
}

const char* MatMulLayoutName(MatMulLayout layout) {
  if (layout == MatMulLayout::kRowMajor) return "row-major";
  return layout == MatMulLayout::kMk4 ? "mk4" : "mk8";
}

OperandLayout CallerLayout(const MatMulParams& params, Side side) {
  const bool left = side == Side::kLeft;
  OperandLayout layout{.type = OperandType(params.type),
                       .zero_point = left ? params.a_zero_point : params.b_zero_point};
  const size_t block = BlockSize(params.layout);
  const size_t stride = left ? params.a_stride : params.b_stride;
  if (left ? params.transpose_a : !params.transpose_b) {
    layout.order = Order::kSlabs;
    layout.group = block;
    layout.stride = stride != 0 ? stride : (left ? params.m : params.n) * block;
  } else {
    layout.width = block;
    layout.stride = stride != 0 ? stride : params.k * block;
  }
  return layout;
}

OperandLayout PackedLayout(const MatMulKernel& kernel, Side side, const OperandLayout& source,
                           size_t lines, size_t depth) {
  OperandLayout layout = KernelLayout(kernel, side);
  layout.zero_point = PackedZeroPoint(source, layout.type);
  layout.stride = layout.order == Order::kSlabs
                      ? SaturatingProduct({lines, layout.group})
                      : SaturatingProduct({RoundUp(depth, DepthMultiple(kernel)), layout.width});
  return layout;
}

size_t PackedBytes(const MatMulKernel& kernel, const OperandLayout& packed, size_t lines,
                   size_t depth) {
  return SaturatingProduct({RoundUp(lines, packed.width), RoundUp(depth, DepthMultiple(kernel)),
                            ElementSize(packed.type)});
}

bool KernelStages(const MatMulKernel& kernel, Side side, const OperandLayout& source) {
  if (side == Side::kLeft && kernel.form == MatMulForm::kTall) return true;
  if (side == Side::kLeft) return kernel.stages_left && source.order == Order::kPanels;
  return kernel.stages_right && source.order == Order::kSlabs;
}

bool ReadsInPlace(const MatMulKernel& kernel, Side side, const OperandLayout& source, size_t lines,
                  size_t depth) {
  const OperandLayout wanted = KernelLayout(kernel, side);
  if (wanted.type != source.type || depth % DepthMultiple(kernel) != 0) return false;
  // A dense vector is both a row and a column.
  if (wanted.IsRows() && lines == 1 && source.stride == 1) return true;
  return wanted.order == source.order && wanted.width == source.width &&
         wanted.group == source.group;
}

}  // namespace kernsmith
