// Arithmetic on int32 and int64 tensors, with which models compute shapes and indices. There are
// no kernels for it: it nearly always runs once, at load.
#pragma once

#include "kernsmith/binary_op.h"
#include "src/runtime/node_context.h"

namespace kernsmith {

// Whether the node is for PrepareIndexArithmetic.
bool IsIndexArithmetic(const NodeContext& node, BinaryOp op);

// Results wrap. Division rounds toward zero, and by zero gives zero. The output's shape is set.
StepResult PrepareIndexArithmetic(NodeContext& node, BinaryOp op);

}  // namespace kernsmith
