// Deciding which steps run together as chains.
#pragma once

#include <cstddef>

#include "src/configs/cpu.h"
#include "src/runtime/schedule.h"

namespace kernsmith {

// Joins banded steps whose tensors would not stay in this CPU's cache, or that `workers` threads
// share better as one step, and the elementwise steps that follow them.
void FuseChains(const Cpu& cpu, size_t workers, Schedule& schedule);

}  // namespace kernsmith
