// Cutting a graph where a shape depends on a value that is computed at run time.
#pragma once

#include <vector>

#include "src/runtime/program.h"

namespace kernsmith {

// Moves the graph's nodes into segments.
std::vector<Segment> CutIntoSegments(Graph& graph);

}  // namespace kernsmith
