// The low-bit product: C (M x N) = A (M x K) * transpose(W) + bias. W (N x K) is quantized and
// packed once, and each row of A is quantized to 8 bits as it comes.
#pragma once

#include <cstddef>
#include <memory>

#include "kernsmith/executor.h"
#include "kernsmith/export.h"
#include "kernsmith/options.h"
#include "kernsmith/status.h"
#include "kernsmith/types.h"

namespace kernsmith {

// A weight is its code times its scale. The codes take ByteSize(type, n * k) bytes, with no gap
// between rows. The scales are [n], or with blocks [n, k / block]. Those of blocks are kept as
// float16, and must be in its range.
struct LowbitFormat {
  DataType type = DataType::kInt8;  // Or kInt4 or kInt2.
  size_t n = 0;
  size_t k = 0;
  // For kInt4: the weights that share a scale, a multiple of 32 that divides k. 0 for a whole row.
  size_t block = 0;
};

// Rounds finite float32 weights to within half a scale. A scale may be negative.
KERNSMITH_API Status QuantizeWeights(const LowbitFormat& format, const float* weights, void* codes,
                                     float* scales);

// One thread at a time may use an instance.
class KERNSMITH_API LowbitMatMul {
 public:
  // Packs quantized weights. The bias is float32 [n], or null. Of the arguments, only the executor
  // must outlive the result.
  static Result<LowbitMatMul> Create(const LowbitFormat& format, const void* codes,
                                     const float* scales, const float* bias = nullptr,
                                     const KernelOptions& options = {},
                                     Executor* executor = nullptr);

  // QuantizeWeights and Create in one call.
  static Result<LowbitMatMul> Quantize(const LowbitFormat& format, const float* weights,
                                       const float* bias = nullptr,
                                       const KernelOptions& options = {},
                                       Executor* executor = nullptr);

  LowbitMatMul(LowbitMatMul&&) noexcept;
  LowbitMatMul& operator=(LowbitMatMul&&) noexcept;
  ~LowbitMatMul();

  // The kernel that Run uses for this many rows.
  const char* kernel_name(size_t m) const;
  size_t packed_bytes() const;

  // Takes any m, and allocates nothing. C must not overlap A. A row of C depends only on that row
  // of A; if that holds an infinity or a NaN, it is all NaN.
  Status Run(size_t m, const float* a, float* c);

 private:
  struct State;
  explicit LowbitMatMul(std::unique_ptr<State> state);
  std::unique_ptr<State> state_;
};

}  // namespace kernsmith
