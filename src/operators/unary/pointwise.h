// A unary kernel and its parameters: a conversion between two formats, a curve or a table.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "kernsmith/status.h"
#include "kernsmith/types.h"
#include "src/base/quantization.h"
#include "src/configs/kernel_choice.h"
#include "src/kernels/flip/x8_flip.h"
#include "src/kernels/requantize/fixed_point.h"
#include "src/kernels/unary/unary.h"
#include "src/operators/base/scheduler.h"

namespace kernsmith {

inline constexpr FloatRange kAllFloats = {-INFINITY, INFINITY};
constexpr bool Clamps(FloatRange range) { return range.min > -INFINITY || range.max < INFINITY; }

constexpr bool HasCodes(const TensorFormat& format) {
  return IsQuantized(format.type) || IsInt16Codes(format);
}

// Of looking up one byte.
inline constexpr Cost kByteTableCost = 0.15;

// It takes arrays of any length, and any number of threads may run it.
class Pointwise {
 public:
  // The same numbers in another format, clamped. Both sides have codes; or one is float32, and the
  // other is a float or has codes. Only float32 and codes can be clamped, and not from codes to
  // float32.
  static Result<Pointwise> Convert(const TensorFormat& input, const TensorFormat& output,
                                   FloatRange range, const KernelChoice& choice);
  static Result<Pointwise> Convert(const TensorFormat& input, const TensorFormat& output,
                                   Activation activation, const KernelChoice& choice) {
    return Convert(input, output, ActivationRange(activation), choice);
  }

  static Pointwise Of(UnaryOperation operation, const UnaryParams& params,
                      const KernelChoice& choice);

  // From bytes to bytes. A table that only copies or flips the top bit is not looked up.
  static Pointwise LookUp(const uint8_t* table, const KernelChoice& choice);

  // Null if Run only copies, or is plain C++.
  const KernelInfo* kernel() const;
  bool is_copy() const { return kernel() == nullptr && !rescaling_; }
  // For one element.
  Cost cost() const;

  // The output may be the input if their elements have the same size.
  void Run(const void* input, void* output, size_t count) const;

  // Of one element.
  size_t input_bytes() const { return sizes_.input; }
  size_t output_bytes() const { return sizes_.output; }

 private:
  // From codes to codes.
  struct Rescaling {
    TensorFormat input;
    TensorFormat output;
    FixedPoint ratio;
    CodeRange range;

    int32_t operator()(int32_t code) const;
    template <class Input>
    void Run(const Input* codes, void* results, size_t count) const;
  };

  explicit Pointwise(UnarySizes sizes) : sizes_(sizes) {}
  static Pointwise Rescale(const Rescaling& rescaling, const KernelChoice& choice);

  UnarySizes sizes_;
  const UnaryKernel* kernel_ = nullptr;
  const X8FlipKernel* flip_ = nullptr;
  std::optional<Rescaling> rescaling_;  // If a side has 16 bits.
  UnaryParams params_{};
};

}  // namespace kernsmith
