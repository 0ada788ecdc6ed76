// The int8 LSTM of tflite mode: TensorFlow Lite's int16 gates, bit for bit.
#pragma once

#include "src/operators/recurrent/recurrence.h"

namespace kernsmith {

// The cell's scale must be a power of two from 2^-15 to 2^-9.
Result<std::shared_ptr<const Recurrence>> PackFixedPointLstm(const RecurrentParams& params,
                                                             const KernelChoice& choice);

}  // namespace kernsmith
