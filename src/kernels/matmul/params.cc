#include "src/kernels/matmul/params.h"

#include <cstddef>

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

}  // namespace

DataType OperandType(MatMulType type) { return kTypeFacts[static_cast<size_t>(type)].operand; }
DataType ProductType(MatMulType type) { return kTypeFacts[static_cast<size_t>(type)].product; }
const char* MatMulTypeName(MatMulType type) { return kTypeFacts[static_cast<size_t>(type)].name; }

MatMulType TypeOf(const MatmulKernel& kernel) {
  const TypeFacts* facts = kTypeFacts;
  while (facts->operand != kernel.tile.input || facts->product != kernel.tile.output) ++facts;
  return static_cast<MatMulType>(facts - kTypeFacts);
}

MatMulLayout LayoutOf(const MatmulKernel& kernel) {
  if (kernel.tile.block == 1) return MatMulLayout::kRowMajor;
  return kernel.tile.block == 4 ? MatMulLayout::kMk4 : MatMulLayout::kMk8;
}

const char* MatMulLayoutName(MatMulLayout layout) {
  if (layout == MatMulLayout::kRowMajor) return "row-major";
  return layout == MatMulLayout::kMk4 ? "mk4" : "mk8";
}

GemmProblem ProblemOf(const MatMulParams& params) {
  return {.rows = params.m,
          .columns = params.n,
          .depth = {.run_length = params.k},
          .left = {CallerLayout(params, Side::kLeft), params.constant_a != nullptr},
          .right = {CallerLayout(params, Side::kRight), params.constant_b != nullptr}};
}

}  // namespace kernsmith
