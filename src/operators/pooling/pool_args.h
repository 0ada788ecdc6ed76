// The part of a pooling kernel's arguments that depends only on the formats.
#pragma once

#include <cstdint>

#include "kernsmith/types.h"
#include "src/base/quantization.h"
#include "src/kernels/pooling/pool.h"

namespace kernsmith {

inline PoolArgs PoolArgsFor(const TensorFormat& input, const TensorFormat& output,
                            Activation activation) {
  PoolArgs args{};
  if (IsQuantized(input.type)) {
    const CodeRange range = ActivationRange(activation, Recode(output, DataType::kUint8));
    args.codes.input_flip = FlipToUnsigned(input.type);
    args.codes.output_flip = FlipToUnsigned(output.type);
    args.codes.min = static_cast<uint8_t>(range.min);
    args.codes.max = static_cast<uint8_t>(range.max);
  } else {
    const FloatRange range = ActivationRange(activation);
    args.floats.min = range.min;
    args.floats.max = range.max;
  }
  return args;
}

}  // namespace kernsmith
