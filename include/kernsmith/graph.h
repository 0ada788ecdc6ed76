// Describing a network in code. Model::Compile makes it ready to run.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "kernsmith/export.h"
#include "kernsmith/status.h"
#include "kernsmith/types.h"

namespace kernsmith {

// Tensors are numbered from 0, in the order in which they are added.
using TensorId = uint32_t;
inline constexpr TensorId kNoTensor = UINT32_MAX;  // An optional input that is left out.

struct TensorSpec {
  TensorFormat format;
  // A result needs none: its shape is inferred, and what it says here is only a hint.
  Shape shape;
  std::string name;
  // For an input: bit i is set if axis i may have any size.
  uint32_t open_axes = 0;
};

// The quantization of a constant that has more than one scale.
struct ChannelQuantization {
  size_t axis = 0;
  // One for each index along `axis`; or with a block size, one for each block, in memory order.
  std::span<const float> scales;
  // One for each scale; or none, if the format's zero point serves all.
  std::span<const int32_t> zero_points;
  // If not 0, a block is this many neighbouring elements along the last axis.
  size_t block_size = 0;
};

struct ConstantData {
  std::span<const std::byte> bytes;
  ChannelQuantization channels;
  // Whatever keeps all of that alive. Without it, the builder makes a copy.
  std::shared_ptr<const void> owner;
};

// A finished graph. It is immutable, and can be part of any number of models.
struct Graph;
using GraphHandle = std::shared_ptr<const Graph>;

// docs/operators.md lists each operator's attributes.
struct Attribute {
  using Value = std::variant<bool, int64_t, double, std::vector<int64_t>, std::vector<double>,
                             Padding, Activation, GraphHandle>;
  std::string name;
  Value value;
};
using Attributes = std::vector<Attribute>;

struct NodeSpec {
  std::string op;  // Such as "CONV_2D".
  std::vector<TensorId> inputs;
  std::vector<TensorId> outputs;
  Attributes attributes;
  // Its number in messages and reports. By default nodes count from 0.
  std::optional<size_t> index;
};

// Checks each thing as it is added. A call that fails changes nothing.
class KERNSMITH_API GraphBuilder {
 public:
  // Messages name a graph that has a name.
  explicit GraphBuilder(std::string name = {});
  GraphBuilder(GraphBuilder&&) noexcept;
  GraphBuilder& operator=(GraphBuilder&&) noexcept;
  ~GraphBuilder();

  // A tensor that is yet to become an input, or the output of a node.
  Result<TensorId> AddTensor(const TensorSpec& spec);
  Result<TensorId> AddConstant(const TensorSpec& spec, const ConstantData& data);
  // State that lasts from run to run, and starts as zeros. Variables of one name are one variable,
  // in all the graphs of a model.
  Result<TensorId> AddVariable(const TensorSpec& spec);

  // Makes a tensor the graph's next input.
  Status MarkInput(TensorId tensor);
  // AddTensor, then MarkInput.
  Result<TensorId> AddInput(const TensorSpec& spec);

  // Nodes run in the order in which they are added. Their types and attributes are checked now, and
  // their shapes when the model is compiled or resized.
  Status AddNode(const NodeSpec& node);
  // What AddNode would say, whether or not the inputs are written yet. Nothing is added or packed.
  Status CheckNode(const NodeSpec& node);

  // Leaves the builder empty.
  Result<GraphHandle> Finish(const std::vector<TensorId>& outputs);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// A graph that callers run by name.
struct Signature {
  // A name for the input or the output at one position of the graph's.
  struct Port {
    std::string name;
    size_t position;
  };

  std::string name;
  GraphHandle graph;
  // If empty, the graph's own, under their tensors' names.
  std::vector<Port> inputs, outputs;
};

// All that a model is made from.
struct Network {
  GraphHandle main;  // What Model::Run runs.
  std::vector<Signature> signatures;
  // Optional. It has no inputs, and runs to set the variables before first use and at each reset.
  GraphHandle initializer;
};

}  // namespace kernsmith
