// Steps made of the planned layers of src/operators.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "src/operators/layer/planned_layer.h"
#include "src/operators/unary/pointwise.h"
#include "src/runtime/node_context.h"

namespace kernsmith {

// A layer, and the positions of its operands in the node.
struct WiredLayer {
  std::unique_ptr<const PlannedLayer> layer;
  size_t input = 0;
  size_t output = 0;
};

// Runs the layers, of which there is at least one. Every output's shape must be set.
StepResult MakeLayersStep(const NodeContext& node, std::vector<WiredLayer> layers);

// Runs the layer from input 0 to output 0, whose shape it sets. A failure passes through.
StepResult MakeLayerStep(NodeContext& node, LayerResult layer);

// The same for a function of each element.
StepResult MakePointwiseStep(NodeContext& node, const Result<Pointwise>& function);

// ExpectOperands for an operator with one output, and ExpectData for its input 0.
Status ExpectLayerOperands(const NodeContext& node, size_t inputs);

// Wants at least one element and at most one scale.
Status ExpectData(const Tensor& input);
Status ExpectOneScale(const Tensor& input);

// For operators that move elements without looking at them.
Status ExpectSameType(const Tensor& input, const Tensor& output);

// The axes of `data` that input i, a constant, lists; or the one that it must hold.
Result<std::vector<size_t>> TakeAxes(NodeContext& node, size_t i, const Tensor& data);
Result<size_t> TakeAxis(NodeContext& node, size_t i, const Tensor& data);

}  // namespace kernsmith
