// The shapes that a graph most likely runs at. Rewrites look at them, and packing chooses tiles by
// them; neither may rely on them.
#pragma once

#include "src/runtime/program.h"

namespace kernsmith {

// Infers them from the inputs' declared shapes, and leaves a declared shape wherever that fails. It
// returns the first failure that a run at those very shapes would meet too.
Status InferTypicalShapes(Graph& graph, const CompileOptions& options);

}  // namespace kernsmith
