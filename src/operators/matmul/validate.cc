#include "src/operators/matmul/validate.h"

#include <cstddef>
#include <cstdint>

#include "src/base/errors.h"
#include "src/base/sizes.h"
#include "src/kernels/matmul/params.h"

namespace kernsmith {
namespace {

// A stored matrix of `rows` by `length` elements.
Status ValidateMatrix(const char* name, size_t rows, size_t length, size_t stride, DataType type) {
  if (stride != 0 && stride < length) {
    return InvalidArgument("the stride of ", name, ", ", stride, ", is shorter than its row of ",
                           length);
  }
  const size_t pitch = stride != 0 ? stride : length;
  if (SaturatingProduct({rows, pitch, ElementSize(type)}) > PTRDIFF_MAX) {
    return InvalidArgument("the size of ", name, " overflows: ", rows, " rows of ", pitch, " ",
                           type, " elements");
  }
  return {};
}

Status ValidateBlocked(const MatMulParams& params) {
  const char* const layout = MatMulLayoutName(params.layout);
  const bool exists = params.layout == MatMulLayout::kMk4
                          ? params.type == MatMulType::kF32 || params.type == MatMulType::kS8S32
                          : params.type == MatMulType::kF16 || params.type == MatMulType::kS16S32;
  if (!exists) {
    return Unsupported("the type ", MatMulTypeName(params.type), " has no layout ", layout);
  }
  if (params.transpose_a || params.transpose_b || params.a_stride != 0 || params.b_stride != 0 ||
      params.c_stride != 0) {
    return InvalidArgument("the layout ", layout, " takes no transposes or strides");
  }
  const size_t block = BlockSize(params.layout);
  if (params.m % block != 0 || params.k % block != 0) {
    return InvalidArgument("in the layout ", layout, ", M and K must be multiples of ", block,
                           ", not ", params.m, " and ", params.k);
  }
  return {};
}

}  // namespace

Status ValidateMatMul(const MatMulParams& params) {
  if (params.type < MatMulType::kF32 || params.type > MatMulType::kQu8S32) {
    return InvalidArgument("unknown matrix type ", static_cast<int>(params.type));
  }
  if (params.layout < MatMulLayout::kRowMajor || params.layout > MatMulLayout::kMk8) {
    return InvalidArgument("unknown matrix layout ", static_cast<int>(params.layout));
  }
  if (params.type != MatMulType::kQu8S32 && (params.a_zero_point | params.b_zero_point) != 0) {
    return InvalidArgument("the type ", MatMulTypeName(params.type), " takes no zero points");
  }
  if (params.layout != MatMulLayout::kRowMajor) KERNSMITH_RETURN_IF_ERROR(ValidateBlocked(params));

  const DataType operand = OperandType(params.type);
  const size_t m = params.m;
  const size_t n = params.n;
  const size_t k = params.k;
  KERNSMITH_RETURN_IF_ERROR(ValidateMatrix("A", params.transpose_a ? k : m,
                                           params.transpose_a ? m : k, params.a_stride, operand));
  KERNSMITH_RETURN_IF_ERROR(ValidateMatrix("B", params.transpose_b ? n : k,
                                           params.transpose_b ? k : n, params.b_stride, operand));
  return ValidateMatrix("C", m, n, params.c_stride, ProductType(params.type));
}

}  // namespace kernsmith
