// Changes to a checked graph that save work and leave every output byte as it was. A node that
// looks wrong is left alone, for its operator to refuse.
#pragma once

#include "kernsmith/types.h"
#include "src/runtime/graph.h"

namespace kernsmith {

// Folds PAD into the convolution after it, and RELU and RELU6 into the operator before them.
void FoldNeighbours(Graph& graph);

// Stores the 8-bit tensors that convolutions read as `type`, the one that their kernels want, so
// that no kernel flips signs. The model's inputs and outputs keep their types.
void RecodeActivations(Graph& graph, DataType type);

}  // namespace kernsmith
