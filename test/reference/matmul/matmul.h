// Matrix multiplication as it is defined, on matrices of plain numbers.
#pragma once

#include <cstddef>
#include <vector>

#include "kernsmith/matmul.h"

namespace kernsmith::reference {

// Where element (row, column) of A, B or C lies.
size_t MatrixOffset(const MatMulParams& params, MatMulOperand operand, size_t row, size_t column);

struct MatrixProduct {
  // Exact for integers below 2^53, and before any wrapping.
  std::vector<double> sums;
  std::vector<double> magnitudes;  // The sums of the absolute products.
};

// All matrices are dense and row-major.
MatrixProduct MultiplyMatrices(size_t m, size_t n, size_t k, const std::vector<double>& a,
                               const std::vector<double>& b);

}  // namespace kernsmith::reference
