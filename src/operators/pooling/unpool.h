// The reverse of a max pool whose windows tile the image.
#pragma once

#include <cstddef>

#include "kernsmith/types.h"
#include "src/configs/kernel_choice.h"
#include "src/operators/base/step.h"

namespace kernsmith {

// Each pixel of input 0, an NHWC image of floats, becomes a window of zeros. A channel's value goes
// to the place in it that input 1 gives, as PlanArgMaxPool writes it. A place outside the window
// fails the run.
StepResult PlanMaxUnpool(const Shape& shape, size_t window_height, size_t window_width,
                         const KernelChoice& choice);

}  // namespace kernsmith
