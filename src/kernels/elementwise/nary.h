// The contract of the kernels that map two or three arrays of one length to another.
#pragma once

#include <cstddef>

#include "src/kernels/kernel_info.h"

namespace kernsmith {

enum class NaryOperation {
  kEqual,  // The comparisons take two f32 and give a bool. Only kNotEqual is true of NaN.
  kNotEqual,
  kLess,
  kLessEqual,
  kSelect,  // A byte and two 32-bit values: the first value, unless the byte is 0.
  kPow,     // This and kAtan2 take two f32, and have the special cases of the C library.
  kAtan2,
};

struct NaryKernel {
  // Any count, 0 included. The output may be an input whose elements have its size.
  using Function = void(size_t count, const void* const* inputs, void* output);
  static constexpr char kFamily[] = "nary";
  KernelInfo info;
  Function* run;
  NaryOperation operation;
  size_t tile;  // Elements in one step of the main loop.
};

}  // namespace kernsmith
