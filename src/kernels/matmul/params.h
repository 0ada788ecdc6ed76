// The public MatMulParams in the terms of the kernels.
#pragma once

#include <cstddef>

#include "kernsmith/matmul.h"
#include "kernsmith/types.h"
#include "src/kernels/gemm/problem.h"
#include "src/kernels/matmul/matmul.h"

namespace kernsmith {

// 1 for row-major.
constexpr size_t BlockSize(MatMulLayout layout) {
  if (layout == MatMulLayout::kRowMajor) return 1;
  return layout == MatMulLayout::kMk4 ? 4 : 8;
}

DataType OperandType(MatMulType type);
DataType ProductType(MatMulType type);

// The problem that a kernel solves.
MatMulType TypeOf(const MatmulKernel& kernel);
MatMulLayout LayoutOf(const MatmulKernel& kernel);

// As kernel names spell them, such as "s8s32" and "mk4".
const char* MatMulTypeName(MatMulType type);
const char* MatMulLayoutName(MatMulLayout layout);

// `params` must be valid.
GemmProblem ProblemOf(const MatMulParams& params);

}  // namespace kernsmith
