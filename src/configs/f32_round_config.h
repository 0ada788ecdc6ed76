#pragma once

#include "kernsmith/round.h"
#include "src/configs/kernel_choice.h"
#include "src/kernels/elementwise/f32_round.h"

namespace kernsmith {

const F32RoundKernel& SelectF32RoundKernel(Rounding rounding, const KernelChoice& choice);

// The selection for HostCpu(), made on first use.
const F32RoundKernel& F32RoundConfig(Rounding rounding);

}  // namespace kernsmith
