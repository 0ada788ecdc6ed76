// Conversions between row-major matrices and the MK layouts.

#include <cstddef>
#include <cstring>

#include "kernsmith/matmul.h"
#include "src/base/errors.h"
#include "src/kernels/matmul/params.h"
#include "src/operators/matmul/validate.h"

namespace kernsmith {
namespace {

// All three matrices are blocked alike, as [row / block][column][block].
template <size_t kSize>
void Reorder(size_t rows, size_t columns, size_t block, bool to_blocked, const std::byte* source,
             std::byte* target) {
  for (size_t row = 0; row < rows; ++row) {
    const size_t first = row / block * columns * block + row % block;
    for (size_t column = 0; column < columns; ++column) {
      const size_t plain = (row * columns + column) * kSize;
      const size_t blocked = (first + column * block) * kSize;
      std::memcpy(target + (to_blocked ? blocked : plain), source + (to_blocked ? plain : blocked),
                  kSize);
    }
  }
}

Status Convert(const MatMulParams& params, MatMulOperand operand, bool to_blocked,
               const void* source, void* target) {
  KERNSMITH_RETURN_IF_ERROR(ValidateMatMul(params));
  if (params.layout == MatMulLayout::kRowMajor) {
    return InvalidArgument("the layout is row-major, not mk4 or mk8");
  }
  const size_t rows = operand == MatMulOperand::kB ? params.k : params.m;
  const size_t columns = operand == MatMulOperand::kA ? params.k : params.n;
  if (rows == 0 || columns == 0) return {};
  if (source == nullptr || target == nullptr) return InvalidArgument("a matrix is null");
  const size_t size = ElementSize(operand == MatMulOperand::kC ? ProductType(params.type)
                                                               : OperandType(params.type));
  auto* reorder = &Reorder<4>;
  if (size == 1) reorder = &Reorder<1>;
  if (size == 2) reorder = &Reorder<2>;
  reorder(rows, columns, BlockSize(params.layout), to_blocked,
          static_cast<const std::byte*>(source), static_cast<std::byte*>(target));
  return {};
}

}  // namespace

Status ToBlockedLayout(const MatMulParams& params, MatMulOperand operand, const void* row_major,
                       void* blocked) {
  return GuardCall([&] { return Convert(params, operand, true, row_major, blocked); });
}

Status FromBlockedLayout(const MatMulParams& params, MatMulOperand operand, const void* blocked,
                         void* row_major) {
  return GuardCall([&] { return Convert(params, operand, false, blocked, row_major); });
}

}  // namespace kernsmith
