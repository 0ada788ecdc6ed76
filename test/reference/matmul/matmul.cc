#include "test/reference/matmul/matmul.h"

#include <cmath>

namespace kernsmith::reference {
namespace {

size_t StridedOffset(size_t row, size_t column, size_t stride, size_t row_length) {
  return row * (stride != 0 ? stride : row_length) + column;
}

}  // namespace

size_t MatrixOffset(const MatMulParams& params, MatMulOperand operand, size_t row, size_t column) {
  if (params.layout != MatMulLayout::kRowMajor) {
    const size_t p = params.layout == MatMulLayout::kMk4 ? 4 : 8;
    if (operand != MatMulOperand::kA) return (row / p * params.n + column) * p + row % p;
    return (row / p * (params.k / p) + column / p) * p * p + column % p * p + row % p;
  }
  if (operand == MatMulOperand::kA) {
    return params.transpose_a ? StridedOffset(column, row, params.a_stride, params.m)
                              : StridedOffset(row, column, params.a_stride, params.k);
  }
  if (operand == MatMulOperand::kB) {
    return params.transpose_b ? StridedOffset(column, row, params.b_stride, params.k)
                              : StridedOffset(row, column, params.b_stride, params.n);
  }
  return StridedOffset(row, column, params.c_stride, params.n);
}

MatrixProduct MultiplyMatrices(size_t m, size_t n, size_t k, const std::vector<double>& a,
                               const std::vector<double>& b) {
  MatrixProduct product{std::vector<double>(m * n), std::vector<double>(m * n)};
  for (size_t row = 0; row < m; ++row) {
    for (size_t column = 0; column < n; ++column) {
      double sum = 0;
      double magnitude = 0;
      for (size_t i = 0; i < k; ++i) {
        const double term = a[row * k + i] * b[i * n + column];
        sum += term;
        magnitude += std::abs(term);
      }
      product.sums[row * n + column] = sum;
      product.magnitudes[row * n + column] = magnitude;
    }
  }
  return product;
}

}  // namespace kernsmith::reference
