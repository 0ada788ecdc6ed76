// Float rows, quantized as they come, times constant weights of 8, 4 or 2 bits.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "kernsmith/status.h"
#include "kernsmith/types.h"
#include "src/base/buffer.h"
#include "src/configs/kernel_choice.h"
#include "src/kernels/lowbit/lowbit_gemm.h"
#include "src/kernels/lowbit/lowbit_quantize.h"
#include "src/operators/base/scheduler.h"

namespace kernsmith {

// Codes [matrices, columns, depth] with no zero point, dense and packed as DataType says.
struct LowbitWeights {
  DataType type = DataType::kInt8;  // Or kInt4 or kInt2.
  size_t matrices = 1;
  size_t columns = 0;
  size_t depth = 0;
  const void* codes = nullptr;
  bool transposed = false;  // The codes are [matrices, depth, columns].
  // Without blocks: one in all, one for each column, or [matrices, columns]. With blocks:
  // [matrices, columns, depth / block], which are kept as float16.
  std::span<const float> scales;
  size_t block = 0;  // For int4.
};

// Looks at neither the codes nor the scales.
Status CheckLowbitSizes(const LowbitWeights& weights);

// output = clamp(input x weights + addend). Strides count elements.
struct LowbitOperands {
  size_t rows = 0;
  const float* input = nullptr;
  size_t input_stride = 0;
  float* output = nullptr;
  size_t output_stride = 0;
  // May be null, or the output. With a stride of 0 it is a bias.
  const float* addend = nullptr;
  size_t addend_stride = 0;
  bool symmetric = false;  // How rows are quantized.
  float min = -INFINITY;
  float max = INFINITY;
  size_t matrix = 0;
};

// Rows that are already codes of the product's `code_type()`. Each can be read up to `row_bytes()`.
struct LowbitCodes {
  const std::byte* first;
  size_t stride;  // In bytes.
  const RowQuantization* quantization;
  size_t quantization_stride;  // 0 if the rows share one.
};

// The packed weights, which serve any number of rows. Immutable. A row's result depends neither on
// the other rows nor on the threads.
class LowbitProduct {
 public:
  LowbitProduct() = default;  // Holds nothing, until one is assigned to it.

  // Chooses the kernels for weights that pass CheckLowbitSizes, and has no panels.
  LowbitProduct(const LowbitWeights& weights, const KernelChoice& choice);
  // Writes packed_bytes() of panels, on a cache line.
  Status PackInto(const LowbitWeights& weights, std::byte* panels) const;
  // The same product, on panels that the caller keeps.
  LowbitProduct On(const std::byte* panels) const;

  // All three, in memory of its own.
  static Result<LowbitProduct> Pack(const LowbitWeights& weights, const KernelChoice& choice);

  size_t columns() const { return columns_; }
  size_t depth() const { return depth_; }
  size_t packed_bytes() const { return packed_bytes_; }
  const LowbitGemmKernel& kernel(size_t rows) const {
    return rows <= std::min(tall_->rows / 2U, kMostFlatRows) ? *flat_ : *tall_;
  }
  Cost CostOf(size_t rows) const;
  bool SplitsByColumns(size_t rows, size_t workers) const;

  // For each worker. It is enough for fewer rows too.
  size_t scratch_bytes(size_t rows) const;
  // On the calling thread. `scratch` is on a cache line.
  void Multiply(const LowbitOperands& operands, std::byte* scratch) const;
  void Multiply(const LowbitOperands& operands, Scheduler& scheduler) const;
  // There is at least one row, and the columns begin at a multiple of the kernel's.
  void MultiplyColumns(const LowbitOperands& operands, ItemRange columns, std::byte* scratch) const;

  // For callers that make the codes themselves.
  DataType code_type() const { return tall_->layout.left; }
  size_t row_bytes() const { return row_bytes_; }
  // The most rows whose codes stay in the cache while the weights pass.
  size_t band_rows() const { return band_rows_; }
  const LowbitQuantizeKernel& quantizer() const { return *quantizer_; }
  // Ignores `operands.input`. The columns begin at a multiple of the kernel's. int8 weights need no
  // scratch.
  void MultiplyCodes(const LowbitCodes& codes, const LowbitOperands& operands, ItemRange columns,
                     std::byte* scratch = nullptr) const;

 private:
  // Beyond this even the tallest tile, mostly empty, is the quicker.
  static constexpr unsigned kMostFlatRows = 3;

  // Calls body(first, depth, byte offset in a matrix's panels) for each slice of the depth.
  // Returns the bytes of a matrix's panels.
  template <class Body>
  size_t ForEachSlice(Body body) const;
  void PackMatrix(const LowbitWeights& weights, size_t matrix, std::byte* panels) const;
  void RunKernel(const LowbitCodes& codes, const LowbitOperands& operands, ItemRange columns,
                 std::byte* scratch) const;
  size_t KernelScratchBytes() const;

  size_t columns_ = 0;
  size_t depth_ = 0;
  size_t block_ = 0;
  // They share a layout. `flat_` has the fewest rows.
  const LowbitGemmKernel* tall_ = nullptr;
  const LowbitGemmKernel* flat_ = nullptr;
  const LowbitQuantizeKernel* quantizer_ = nullptr;
  size_t row_bytes_ = 0;
  size_t band_rows_ = 0;
  size_t matrix_bytes_ = 0;
  bool stays_cached_ = false;
  size_t packed_bytes_ = 0;
  std::shared_ptr<const std::byte> panels_;
};

}  // namespace kernsmith
