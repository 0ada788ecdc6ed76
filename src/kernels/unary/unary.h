// The contract of the kernels that map one array to another of the same length.
#pragma once

#include <cstddef>
#include <cstdint>

#include "src/kernels/kernel_info.h"

namespace kernsmith {

enum class UnaryOperation {
  kClamp,       // f32: to [min, max]. NaN passes.
  kHardSwish,   // f32
  kLogistic,    // f32
  kTanh,        // f32
  kSoftmax,     // f32: the whole array is one row, and `scale` is beta, which is not negative.
  kQuantize,    // f32 to bytes: x / scale, clamped to [min, max], rounded with ties away from
                // zero, plus zero_point. NaN counts as 0. The bounds are whole numbers.
  kDequantize,  // Bytes to f32: scale * ((byte ^ flip) - zero_point).
  kLookup,      // Bytes: table[byte].
};

inline constexpr size_t kByteValues = 256;

// Each operation reads only the fields that it names.
struct UnaryParams {
  float min;
  float max;
  float scale;
  int32_t zero_point;
  uint8_t flip;
  uint8_t table[kByteValues];
};

// `count` is not 0. The output may be the input if their elements have the same size.
struct UnaryArgs {
  const void* input;
  void* output;
  size_t count;
  const UnaryParams* params;
};

struct UnaryKernel {
  using Function = void(const UnaryArgs& args);
  static constexpr char kFamily[] = "unary";
  KernelInfo info;
  Function* run;
  UnaryOperation operation;
  size_t tile;  // Elements in one step of the main loop.
};

}  // namespace kernsmith
