// Forward Fourier transforms of `lanes` signals at once, in place. Nothing is fused, so the result
// is the same bits on every ISA.
//
//   point 0                             point 1
//   | real parts    | imaginary parts | real parts    | imaginary parts | ...
//   |<--- lanes --->|
#pragma once

#include "src/kernels/kernel_info.h"

namespace kernsmith {

struct FftArgs {
  size_t length;  // A power of two.
  // On entry, sample n is at the point whose index is n with its bits reversed. On return, bin k is
  // at point k.
  float* points;
  // exp(-i pi k / length) for k < 2 * length, each a real part and then an imaginary one.
  const float* twiddles;
  // If set, sample n is x[2n] + i x[2n + 1] for a real signal x. The result is the first
  // length + 1 bins of x, so there must be room for one more point.
  bool real;
};

struct FftKernel {
  using Function = void(const FftArgs& args);
  static constexpr char kFamily[] = "fft";

  KernelInfo info;
  Function* run;
  size_t lanes;
};

}  // namespace kernsmith
