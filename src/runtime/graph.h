// A network as a file or a builder describes it, before anything is packed or planned.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "kernsmith/types.h"

namespace kernsmith {

enum class Op {
#define OPERATOR(name, ...) k##name,
#include "src/runtime/ops/operators.inc"
#undef OPERATOR
};

constexpr bool IsConvolution(Op op) {
  return op == Op::kConv2d || op == Op::kDepthwiseConv2d || op == Op::kFullyConnected;
}

// Such as "CONV_2D".
const char* OpName(Op op);

using TensorId = uint32_t;
inline constexpr TensorId kNoTensor = UINT32_MAX;  // An optional input that is left out.

struct Tensor {
  std::string name;
  // How the runtime stores it. With channel scales, `scale` is the first of them.
  TensorFormat format;
  // The model's own type, which for 8-bit tensors may be the other one than `format.type`.
  DataType declared_type = DataType::kFloat32;
  Shape shape;
  // Bit i is set if the model leaves the size of axis i open.
  uint32_t open_axes = 0;
  // Empty, or one scale for each index along `channel_axis`. Only constants have them.
  std::span<const float> channel_scales;
  size_t channel_axis = 0;
  // A constant's elements, aligned to their size or to 4 bytes; null for any other tensor.
  const void* data = nullptr;

  // SIZE_MAX on overflow.
  size_t elements() const;
  size_t bytes() const;
};

// The options of all operators. Enumerations are valid; numbers are as the model gave them.
struct NodeOptions {
  Padding padding = Padding::kSame;
  Activation activation = Activation::kNone;
  int32_t stride_height = 0, stride_width = 0;
  int32_t dilation_height = 1, dilation_width = 1;
  int32_t window_height = 0, window_width = 0;
  int32_t axis = 0;
  int32_t count = 0;
  int32_t begin_mask = 0, end_mask = 0, ellipsis_mask = 0, new_axis_mask = 0, shrink_axis_mask = 0;
  float beta = 0;
  bool keep_dims = false;
  bool shuffled_weights = false;
  bool adjoint_a = false, adjoint_b = false;
  bool align_corners = false, half_pixel_centers = false;
  bool end_is_offset = false;
  std::span<const int32_t> dimensions;
  // From a PAD that was folded into a convolution: top, bottom, left, right.
  std::array<uint32_t, 4> folded_padding = {};
};

struct Node {
  Op op = {};
  size_t index = 0;  // In the model, for messages and reports.
  std::vector<TensorId> inputs;
  std::vector<TensorId> outputs;
  NodeOptions options;
};

// Every id is in range, and every constant has the bytes that its shape needs.
struct Graph {
  std::vector<Tensor> tensors;
  std::vector<Node> nodes;  // In the order in which they run.
  std::vector<TensorId> inputs;
  std::vector<TensorId> outputs;
  // Keeps alive what the tensors and options point to.
  std::vector<std::shared_ptr<const void>> storage;
};

// How many times each tensor is an operator's input or the model's output.
std::vector<uint32_t> CountUses(const Graph& graph);

// For messages: "operator 3 (CONV_2D)", "tensor 7 ('logits')".
std::string DescribeNode(const Node& node);
std::string DescribeTensor(const Graph& graph, TensorId id);

}  // namespace kernsmith
