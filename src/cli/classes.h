// Outputs that are scores for classes.
#pragma once

#include <cstddef>
#include <vector>

#include "kernsmith/model.h"

namespace kernsmith::cli {

// The number of classes, if the output is one row of scores for each item of a batch; otherwise 0.
size_t ClassCount(const TensorInfo& output);

struct ClassScore {
  size_t index;
  float score;
};

// For each item, the `count` best: ties by index, and NaN last.
std::vector<std::vector<ClassScore>> TopClasses(const TensorInfo& output, InputBuffer data,
                                                size_t count);

}  // namespace kernsmith::cli
