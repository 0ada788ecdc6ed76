// Tensors as stacks of matrices, and which of them each product of a batch takes.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "kernsmith/matmul.h"
#include "kernsmith/types.h"

namespace kernsmith {

// A tensor of two axes or more, as the product sees it: its last two are rows and columns.
struct MatrixStack {
  TensorFormat format;
  std::vector<size_t> shape;
  std::vector<size_t> strides;  // In elements. One of the last two is 1; for an output, the last.

  // Axis i of the stack is axis `axes[i]` of a dense tensor; with no `axes`, its axis i.
  static MatrixStack Of(const TensorFormat& format, std::span<const size_t> dense_shape,
                        std::span<const size_t> axes = {});
  MatrixStack Transposed() const;
  // Whether its matrices are stored column by column.
  bool IsTransposed() const { return shape.back() > 1 && strides.back() != 1; }
};

class ProductBatch {
 public:
  struct Offsets {
    size_t a = 0;
    size_t b = 0;
    size_t output = 0;
  };

  // The shapes agree, and none is empty.
  ProductBatch(const MatrixStack& a, const MatrixStack& b, const MatrixStack& output);

  // The sizes, transposes and strides of each product. Where B stays, and A and the output run on
  // from one matrix to the next, several are joined into one taller product.
  const MatMulParams& params() const { return params_; }
  size_t count() const { return count_; }
  double operations() const;
  // In elements.
  Offsets Find(size_t product) const;

 private:
  struct Axis {
    size_t size;
    Offsets strides;
  };

  MatMulParams params_;
  size_t count_ = 1;
  std::vector<Axis> axes_;  // The innermost first.
};

}  // namespace kernsmith
