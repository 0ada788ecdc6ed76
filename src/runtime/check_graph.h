// What must hold of a graph as a whole. Each operator checks its own operands later.
#pragma once

#include "kernsmith/status.h"
#include "src/runtime/graph.h"

namespace kernsmith {

// Every tensor is written once, before it is read, and has a valid format.
Status CheckGraph(const Graph& graph);

}  // namespace kernsmith
