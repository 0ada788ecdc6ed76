// Which nodes of one of LiteRT's graphs kernsmith can run.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "kernsmith/graph.h"
#include "src/tflite/delegate/abi.h"

namespace kernsmith::litert {

// Nodes and tensors have LiteRT's numbers.
struct Survey {
  std::map<int, NodeSpec> supported;
  // The node that makes each tensor which is computed from constants alone.
  std::map<TensorId, int> constant_makers;
  std::vector<int> claimed;
  std::vector<std::string> reasons;  // One line for each node that is not supported.
};

Result<Survey> SurveyGraph(Context& context);

// A graph of these nodes, and of those that make their constants. Of `inputs`, it keeps those that
// are not constant. The variables among them join `outputs`.
Result<GraphHandle> BuildPartition(const Context& context, const Survey& survey,
                                   std::span<const int> nodes, std::vector<int>& inputs,
                                   std::vector<int>& outputs);

}  // namespace kernsmith::litert
