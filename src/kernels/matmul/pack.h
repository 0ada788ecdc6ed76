// Copying an operand into the type and order that a kernel reads.
#pragma once

#include <cstddef>
#include <cstdint>

#include "src/kernels/matmul/operand.h"

namespace kernsmith {

// Packs `lines` by `depth` elements, from a CallerLayout into a PackedLayout for that size. Depths
// past the end become 0; lines past the end of the last panel get arbitrary finite values.
void PackOperand(const OperandLayout& from, const void* source, size_t lines, size_t depth,
                 const OperandLayout& to, void* target);

// For each of `lines` rows of 8-bit codes: factor * the sum of (code - zero point), wrapping.
void SumRows(const OperandLayout& layout, const void* rows, size_t lines, size_t depth,
             int32_t factor, int32_t* sums);

// Whether any of `lines` by `depth` int8 elements is -128.
bool HoldsMinus128(const OperandLayout& layout, const void* elements, size_t lines, size_t depth);

}  // namespace kernsmith
