#include "src/operators/matmul/blocking.h"

#include <algorithm>
#include <cstddef>

#include "src/base/sizes.h"

namespace kernsmith {
namespace {

// The depth at which a strip of A takes half of L1.
size_t DepthLimit(const MatMulKernel& kernel, const Cpu& cpu) {
  return cpu.l1_bytes / 2 / (std::min<size_t>(kernel.rows, 6) * ElementSize(kernel.left_type));
}

// Splits `size` evenly into multiples of `unit`, of at most `limit` if one unit is no more.
size_t EvenBlock(size_t size, size_t limit, size_t unit) {
  if (size <= std::max(limit, unit)) return size;
  const size_t blocks = DivideRoundUp(size, std::max(limit / unit, size_t{1}) * unit);
  return RoundUp(DivideRoundUp(size, blocks), unit);
}

}  // namespace

bool OutgrowsL2(const MatMulKernel& kernel, size_t columns, size_t depth, const Cpu& cpu) {
  const auto outgrows = [&](size_t rows) {
    return SaturatingProduct({columns, rows, ElementSize(kernel.right_type)}) >
           cpu.l2_bytes / 3 * 2;
  };
  return outgrows(depth) && outgrows(DepthLimit(kernel, cpu));
}

// A tile's rows of A stay in L1 while a block of B streams past them from L2.
MatMulBlocks ChooseMatMulBlocks(const MatMulKernel& kernel, const MatMulParams& params,
                                const Cpu& cpu) {
  constexpr size_t kDepthUnit = 64;  // A multiple of every kernel's depth.
  const size_t left_size = ElementSize(kernel.left_type);
  const size_t right_size = ElementSize(kernel.right_type);
  const bool can_accumulate =
      params.type != MatMulType::kF16 || kernel.sum_type == DataType::kFloat16;
  const bool streams = params.m <= kernel.rows
                           ? SaturatingProduct({params.n, params.k, right_size}) > cpu.l2_bytes / 2
                           : OutgrowsL2(kernel, params.n, params.k, cpu);
  if (kernel.form == MatMulForm::kUnpacked && can_accumulate && streams) {
    // Rows far apart prefetch badly from beyond L2, so follow a few of them from end to end.
    return {.rows = params.m, .columns = params.n, .depth = std::min<size_t>(params.k, 32)};
  }
  const size_t depth =
      can_accumulate ? EvenBlock(params.k, DepthLimit(kernel, cpu), kDepthUnit) : params.k;
  // With few rows to use it, B is packed only as far ahead as L1 holds.
  const bool has_few_rows = kernel.form == MatMulForm::kPanels && params.constant_b == nullptr &&
                            params.m <= size_t{4} * kernel.rows;
  const size_t right_bytes = (has_few_rows ? cpu.l1_bytes : cpu.l2_bytes) / 2;
  return {.rows = EvenBlock(params.m, cpu.l1_bytes / 2 / left_size / depth, kernel.rows),
          .columns = EvenBlock(params.n, right_bytes / right_size / depth, kernel.columns),
          .depth = depth};
}

}  // namespace kernsmith
