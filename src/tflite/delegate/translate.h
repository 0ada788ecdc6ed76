// LiteRT's tensors and nodes, as GraphBuilder takes them.
#pragma once

#include <string>

#include "kernsmith/graph.h"
#include "src/tflite/delegate/abi.h"

namespace kernsmith::litert {

Shape ShapeOf(const Tensor& tensor);

// A constant points to LiteRT's own memory. Any other is yet to become an input or a result, or
// with a `variable_name` is a variable.
Result<TensorId> AddTensor(const Tensor& tensor, GraphBuilder& builder,
                           std::string variable_name = {});

std::string OperatorName(const Registration& kind);

// With LiteRT's numbers for the tensors.
Result<NodeSpec> TranslateNode(const Context& context, const Node& node, const Registration& kind);

}  // namespace kernsmith::litert
