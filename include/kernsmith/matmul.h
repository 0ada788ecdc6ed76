// Matrix multiplication: C (M x N) = A (M x K) * B (K x N), overwriting C.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "kernsmith/executor.h"
#include "kernsmith/export.h"
#include "kernsmith/options.h"
#include "kernsmith/status.h"

namespace kernsmith {

// The elements of A and B, then of C. Integer sums wrap at the width of C.
enum class MatMulType {
  kF32,
  kF16,  // IEEE halves, held in uint16_t.
  kS8S32,
  kS8S16,
  kS16S32,
  kQu8S32,  // The sum of (A - a_zero_point) * (B - b_zero_point).
};

// In the blocked layouts M and K are multiples of the block size p, and the elements lie at
//   A(m, k): ((m / p) * (K / p) + k / p) * p * p + (k % p) * p + m % p
//   B(k, n): ((k / p) * N + n) * p + k % p
//   C(m, n): ((m / p) * N + n) * p + m % p
// so that one product's C is the next one's B.
enum class MatMulLayout {
  kRowMajor,
  kMk4,  // p = 4, for kF32 and kS8S32.
  kMk8,  // p = 8, for kF16 and kS16S32.
};

struct MatMulParams {
  MatMulType type = MatMulType::kF32;
  MatMulLayout layout = MatMulLayout::kRowMajor;
  // Any of them may be 0.
  size_t m = 0;
  size_t n = 0;
  size_t k = 0;

  // For kRowMajor. A transposed A is stored as K x M, a transposed B as N x K.
  bool transpose_a = false;
  bool transpose_b = false;
  // For kRowMajor: elements from one stored row to the next, or 0 if the rows have no gap.
  size_t a_stride = 0;
  size_t b_stride = 0;
  size_t c_stride = 0;

  // For kQu8S32.
  uint8_t a_zero_point = 0;
  uint8_t b_zero_point = 0;

  // For kF16: allows sums in f16 where that is faster. Otherwise they are kept in f32.
  bool accumulate_in_f16 = false;

  // An operand that every run shares. Create packs it, and does not need it afterwards.
  const void* constant_a = nullptr;
  const void* constant_b = nullptr;
};

// One thread at a time may use an instance.
class KERNSMITH_API MatMul {
 public:
  // Picks the algorithm by type, layout and shape, unless `options.kernel` names one. The executor
  // must outlive the result.
  static Result<MatMul> Create(const MatMulParams& params, const KernelOptions& options = {},
                               Executor* executor = nullptr);

  // The names that `options.kernel` may take for this problem, the default first.
  static Result<std::vector<const char*>> Algorithms(const MatMulParams& params,
                                                     const KernelOptions& options = {});

  // Create and Run in one call, on the calling thread. Small products allocate nothing.
  static Status RunOnce(const MatMulParams& params, const void* a, const void* b, void* c);

  MatMul(MatMul&&) noexcept;
  MatMul& operator=(MatMul&&) noexcept;
  ~MatMul();

  // The algorithm that Run uses.
  const char* kernel_name() const;

  // A constant operand's argument is ignored. C must not overlap A or B. Allocates nothing. Fails,
  // with C untouched, on a null matrix that has elements, or if an algorithm forced by name cannot
  // take these values.
  Status Run(const void* a, const void* b, void* c);

 private:
  struct State;
  explicit MatMul(std::unique_ptr<State> state);
  std::unique_ptr<State> state_;
};

enum class MatMulOperand { kA, kB, kC };

// Copy one matrix of a blocked problem from dense row-major order into `params.layout`, and back.
// The two buffers must not overlap.
KERNSMITH_API Status ToBlockedLayout(const MatMulParams& params, MatMulOperand operand,
                                     const void* row_major, void* blocked);
KERNSMITH_API Status FromBlockedLayout(const MatMulParams& params, MatMulOperand operand,
                                       const void* blocked, void* row_major);

}  // namespace kernsmith
