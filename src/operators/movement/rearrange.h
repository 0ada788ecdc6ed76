// Operators whose output is a strided view of their input: transposition and slicing.
#pragma once

#include <cstddef>
#include <span>

#include "kernsmith/types.h"
#include "src/configs/kernel_choice.h"
#include "src/operators/layer/planned_layer.h"

namespace kernsmith {

// Output axis i is input axis order[i].
LayerResult PlanTranspose(const Shape& shape, std::span<const size_t> order, DataType type,
                          const KernelChoice& choice);

// The indices first, first + step, ... along one axis.
struct SliceAxis {
  size_t first = 0;
  size_t count = 0;
  ptrdiff_t step = 1;
};

// Takes one slice for each axis. The output shape is their counts.
LayerResult PlanSlice(const Shape& shape, std::span<const SliceAxis> slices, DataType type,
                      const KernelChoice& choice);

}  // namespace kernsmith
