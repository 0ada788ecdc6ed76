// Questions that the rewrites which recognise norms, attention and rotary embedding all ask.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "src/runtime/graph.h"

namespace kernsmith {

// Whether every output is float32, and every input is that or a list of integers, and not state.
bool IsOnFloats(const Graph& graph, const Node& node);

bool HasActivation(const Node& node);

// The value of a float32 constant of one element, which broadcasts to `rank` axes or fewer.
std::optional<float> ScalarValue(const Graph& graph, TensorId id, size_t rank);

// The values of a short int32 or int64 constant.
std::optional<std::vector<int64_t>> IntegerValues(const Graph& graph, TensorId id);

// What a RESHAPE is told to make, if that is constant.
std::optional<std::vector<int64_t>> RequestedShape(const Graph& graph, const Node& reshape);

// If the node multiplies one tensor by a constant number: by MUL, DIV or NEG.
struct Scaling {
  TensorId input;
  double factor;
};
std::optional<Scaling> AsScaling(const Graph& graph, const Node& node);

}  // namespace kernsmith
