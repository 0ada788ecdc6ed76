// Functions of one element: format conversions, clamps and activation curves.
#pragma once

#include <cstddef>

#include "kernsmith/status.h"
#include "kernsmith/types.h"
#include "src/configs/kernel_choice.h"
#include "src/kernels/flip/x8_flip.h"
#include "src/kernels/unary/unary.h"
#include "src/operators/layer/planned_layer.h"

namespace kernsmith {

enum class Curve { kHardSwish, kLogistic, kTanh };

// A function planned for two formats, and for arrays of any length. From 8 bits to 8 bits it is a
// table, unless the table turns out to copy its input or only to flip the sign.
class Pointwise {
 public:
  // The same numbers in another format. Each side is float32, int8 or uint8. Dequantization takes
  // no activation.
  static Result<Pointwise> Convert(const TensorFormat& input, const TensorFormat& output,
                                   Activation activation, const KernelChoice& choice);

  // Both formats are float32, or both are 8-bit.
  static Result<Pointwise> Apply(Curve curve, const TensorFormat& input, const TensorFormat& output,
                                 const KernelChoice& choice);

  // Null if Run only copies.
  const KernelInfo* kernel() const;

  // The output may be the input if their elements have the same size.
  void Run(const void* input, void* output, size_t count) const;
  // The same for some of the elements.
  void Run(const void* input, void* output, ItemRange elements) const;

 private:
  Pointwise(DataType input, DataType output)
      : input_bytes_(ElementSize(input)), output_bytes_(ElementSize(output)) {}

  void SelectForTable(const KernelChoice& choice);

  size_t input_bytes_;
  size_t output_bytes_;
  const UnaryKernel* kernel_ = nullptr;
  const X8FlipKernel* flip_ = nullptr;
  UnaryParams params_{};
};

// The function on a whole tensor, or its failure.
LayerResult PlanPointwise(const Shape& shape, const Result<Pointwise>& function);

}  // namespace kernsmith
