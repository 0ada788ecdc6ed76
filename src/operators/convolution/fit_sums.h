// Keeping an 8-bit layer's sums within int32, where every kernel adds them up.
#pragma once

#include "src/operators/convolution/problem.h"

namespace kernsmith {

// Restates the channels whose sums could wrap, where that moves no result by half a code. If that
// is not enough it changes nothing, and sets `needs_plain_sums`. Other layers are left as they are.
void FitSumsInInt32(OwnedProblem& owned);

}  // namespace kernsmith
