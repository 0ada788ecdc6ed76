// The two-dimensional Fourier transform of real matrices.
#pragma once

#include <cstddef>

#include "src/configs/kernel_choice.h"
#include "src/operators/base/step.h"

namespace kernsmith {

// From float32 [batch, input_height, input_width] to complex64 [batch, height, width / 2 + 1].
struct RealFftParams {
  size_t batch = 1;
  size_t input_height = 1;
  size_t input_width = 1;
  // Powers of two. The input is cropped to them, or padded with zeros.
  size_t height = 1;
  size_t width = 1;
};

StepResult PlanRealFft(const RealFftParams& params, const KernelChoice& choice);

}  // namespace kernsmith
