// Recurrent layers whose gates are computed as real numbers, in float. A quantized layer rounds
// only what it stores: the cell, the hidden state and the output.
#pragma once

#include "src/operators/recurrent/recurrence.h"

namespace kernsmith {

Result<std::shared_ptr<const Recurrence>> PackRealRecurrence(const RecurrentParams& params,
                                                             const KernelChoice& choice);

}  // namespace kernsmith
