// The products inside a recurrent layer: a few rows at a time by constant weights, on one thread.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "kernsmith/status.h"
#include "kernsmith/types.h"
#include "src/configs/kernel_choice.h"
#include "src/operators/matmul/plan.h"

namespace kernsmith {

// Floats, or codes whose zero point is 0. Absent if `data` is null.
struct ConstantArray {
  const void* data = nullptr;
  DataType type = DataType::kFloat32;
  double scale = 1;

  explicit operator bool() const { return data != nullptr; }
  // The element as it is stored, and the number that it stands for.
  double stored(size_t index) const;
  float real(size_t index) const { return static_cast<float>(stored(index) * scale); }
};

// Matrices of [width, depth], whose results lie side by side, `stride` columns apart, with zeros
// between them. They are all float32 or all int8. No size is 0.
struct RowProductParams {
  std::vector<ConstantArray> matrices;
  size_t width = 0;
  size_t stride = 0;
  size_t depth = 0;
  bool diagonal = false;  // Each matrix is square, and only its diagonal is stored.

  // Float32, beside which int8 weights become floats; or, for int8 weights, int8 or int16.
  TensorFormat input;
  size_t most_rows = 1;

  size_t columns() const { return matrices.size() * stride; }
};

// Rows of the input's type to rows of the real numbers that their products stand for.
class RowProduct {
 public:
  static Result<std::unique_ptr<const RowProduct>> Pack(const RowProductParams& params,
                                                        const KernelChoice& choice);
  virtual ~RowProduct() = default;

  virtual size_t scratch_bytes() const = 0;
  // Rows are dense, and at most `most_rows`. The scratch starts on a cache line.
  virtual void Run(size_t rows, const void* input, float* output, std::byte* scratch) const = 0;
};

// Rows of codes to rows of int32 sums, which wrap.
class CodeProduct {
 public:
  // Takes `depth` elements of each row, from `first` on.
  Status Pack(const RowProductParams& params, size_t first, size_t depth,
              const KernelChoice& choice);

  size_t scratch_bytes() const { return plan_.scratch_bytes(); }
  void Run(size_t rows, const void* input, int32_t* sums, std::byte* scratch) const;
  // What each column's sum still lacks for the input's zero point.
  const std::vector<int32_t>& offsets() const { return offsets_; }

 private:
  MatMulPlan plan_;
  size_t first_byte_ = 0;
  std::vector<int32_t> offsets_;
};

}  // namespace kernsmith
