// Keeps an infinity or a NaN from the outputs whose windows do not hold it.
//
// Some float algorithms add an input to sums that do not need it, and rely on its cancelling or
// being multiplied by 0. One that is not finite makes those sums NaN instead.
#pragma once

#include <memory>

#include "src/operators/convolution/algorithm.h"

namespace kernsmith {

// Runs `fast`, and then `direct` on each row in which that left a NaN.
PackedResult ContainNan(std::unique_ptr<PackedConvolution> fast,
                        std::unique_ptr<PackedConvolution> direct, size_t output_channels);

}  // namespace kernsmith
