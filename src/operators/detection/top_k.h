// The largest elements of each row.
#pragma once

#include <cstddef>

#include "kernsmith/types.h"
#include "src/configs/kernel_choice.h"
#include "src/operators/base/step.h"

namespace kernsmith {

// From [rows, size] to the values and the indices, each [rows, k], largest first. Of equal elements
// the earlier comes first, and a NaN counts as the largest.
struct TopKParams {
  DataType type = DataType::kFloat32;      // Or int8, uint8, int16, int32 or int64.
  DataType index_type = DataType::kInt32;  // Or int16. It must hold every index.
  size_t rows = 1;
  size_t size = 0;
  size_t k = 0;  // At most `size`.
};

StepResult PlanTopK(const TopKParams& params, const KernelChoice& choice);

}  // namespace kernsmith
