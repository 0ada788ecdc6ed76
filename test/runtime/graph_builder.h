// Small random int8 graphs.
#pragma once

#include <cmath>
#include <memory>
#include <utility>
#include <vector>

#include "src/base/random.h"
#include "src/base/sizes.h"
#include "src/runtime/graph.h"

namespace kernsmith::testing {

// Results are given no shape: the runtime works them out.
class GraphBuilder {
 public:
  explicit GraphBuilder(uint64_t seed = 1) : random_(seed) {}

  Graph& graph() { return graph_; }

  TensorId Input(const Shape& shape) {
    graph_.inputs.push_back(AddTensor(shape, kCodes));
    return graph_.inputs.back();
  }

  TensorId Convolution(TensorId input, Op op, const Shape& weight_shape,
                       const NodeOptions& options) {
    const size_t count = SaturatingProduct(weight_shape);
    const size_t depth = count / weight_shape[op == Op::kDepthwiseConv2d ? 3 : 0];
    // This keeps the results spread over their codes.
    const float scale = 1 / (70 * std::sqrt(static_cast<float>(depth)));
    const auto weights =
        std::make_shared<std::vector<int8_t>>(random_.Ints<int8_t>(count, -128, 127));
    const TensorId id = AddTensor(weight_shape, {DataType::kInt8, scale, 0});
    graph_.tensors[id].data = weights->data();
    graph_.storage.push_back(weights);
    return Apply(op, {input, id}, options);
  }

  TensorId Apply(Op op, std::vector<TensorId> inputs, const NodeOptions& options = {}) {
    const TensorId output = AddTensor({}, kCodes);
    graph_.nodes.push_back({op, graph_.nodes.size(), std::move(inputs), {output}, options});
    graph_.outputs = {output};
    return output;
  }

 private:
  static constexpr TensorFormat kCodes = {DataType::kInt8, 0.05f, 3};

  TensorId AddTensor(const Shape& shape, const TensorFormat& format) {
    graph_.tensors.push_back({.format = format, .declared_type = format.type, .shape = shape});
    return static_cast<TensorId>(graph_.tensors.size() - 1);
  }

  Graph graph_;
  Random random_;
};

}  // namespace kernsmith::testing
