// Sparse constants.
#pragma once

#include <cstddef>
#include <span>

#include "kernsmith/types.h"
#include "src/tflite/model_file.h"

namespace kernsmith::tflite {

// Puts each of `values` in its place in `dense`, which holds zeros and has this shape.
Status Densify(const Sparsity& sparsity, std::span<const std::byte> values, const Shape& shape,
               size_t element_bytes, std::byte* dense);

}  // namespace kernsmith::tflite
