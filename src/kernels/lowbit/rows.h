// The left side of a low-bit product: rows of floats, each quantized with a scale of its own.
#pragma once

#include <cstddef>
#include <cstdint>

namespace kernsmith {

// Rows are quantized in chunks of this many elements, and a block of weights is whole chunks.
inline constexpr size_t kChunkDepth = 32;

// A code q of the row stands for scale * (q - zero_point).
struct RowQuantization {
  float scale;
  int32_t zero_point;
  // Weights of fewer than 8 bits are packed with an offset. Adding this to a sum takes it out.
  int32_t correction;
};

}  // namespace kernsmith
