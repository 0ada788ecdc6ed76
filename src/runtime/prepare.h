// Turning each node into a step.
#pragma once

#include <map>
#include <string>

#include "src/configs/kernel_choice.h"
#include "src/runtime/graph.h"
#include "src/runtime/node_context.h"
#include "src/runtime/schedule.h"

namespace kernsmith {

// Kernels to prefer, by LayerInfo::signature.
using LayerKernels = std::map<std::string, const KernelInfo*>;

// Sets the shape of every tensor, and runs at once each operator whose inputs are all constant.
// Afterwards the constants that are still needed point into the schedule.
Result<Schedule> PrepareGraph(Graph& graph, const KernelChoice& choice, const LayerKernels& tuned,
                              BatchChange batch);

}  // namespace kernsmith
