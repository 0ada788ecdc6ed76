// The inside of a graph. Only GraphBuilder makes one; compiling rewrites a copy of it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kernsmith/graph.h"
#include "src/kernels/kernel_info.h"

namespace kernsmith {

// What a graph may hold. docs/models.md lists these, and the limits on memory.
inline constexpr size_t kMaxRank = 8;
inline constexpr size_t kMaxNodes = 200'000;
inline constexpr size_t kMaxTensors = 1'000'000;
inline constexpr size_t kMaxOperands = 4'000'000;  // Summed over all nodes.
inline constexpr size_t kMaxNesting = 16;          // Of graphs in graphs.

struct Tensor {
  // How the runtime stores it. With channel scales, `scale` is the first of them.
  TensorFormat format;
  // The model's own type, which for 8-bit tensors may be the other one than `format.type`.
  DataType declared_type = DataType::kFloat32;
  // A constant's or a variable's own. Otherwise what the builder was told, then the typical shape,
  // and in a plan the true one.
  Shape shape;
  uint32_t open_axes = 0;
  ChannelQuantization channels;  // Only constants have any.
  // It is given, or is computed from constants alone. `data` is null until it has been.
  bool is_constant = false;
  bool is_variable = false;
  // Aligned to the size of an element, or to 4 bytes. A plan also has the values that it needs.
  const void* data = nullptr;
  // Constants with the same one hold the same bytes.
  uint64_t identity = 0;

  // SIZE_MAX on overflow.
  size_t elements() const;
  size_t bytes() const;
};

// What the passes over a graph may assume of an operator. Each is off unless its row states it.
struct OperatorTraits {
  // Storing all of its 8-bit operands as the other 8-bit type changes no number.
  bool sign_blind = false;
  // The same holds for each operand on its own, but for constants.
  bool any_sign = false;
  // Input 0 is the left side of a product, so it is best stored as those kernels read it.
  bool product = false;
  // It takes the attribute "activation", into which a RELU after it can fold.
  bool clamps = false;
  // Its outputs hold the codes of its first quantized input. If they have another scale, then
  // outside `tflite` mode the runtime requantizes them.
  bool moves_codes = false;
  // It copes with inputs that have no elements. It is never planned if all its outputs have none.
  bool takes_empty = false;
  // Each element of its one output comes from the same place in its broadcast inputs.
  bool elementwise = false;
};

class Operator;

// A row of specs/operators.yaml.
struct OperatorInfo {
  const char* name;
  std::unique_ptr<Operator> (*make)();
  OperatorTraits traits;
};

// Null if there is none of that name.
const OperatorInfo* FindOperator(std::string_view name);

// What an operator needs of one input.
enum class InputUse : uint8_t {
  kRun,    // Its step reads it.
  kPlan,   // Its values decide shapes or the plan. The step is not given it.
  kPack,   // It is constant and is packed. Afterwards only its shape and format are there.
  kShape,  // Only its shape is read.
};

struct Node {
  const OperatorInfo* op = nullptr;
  std::vector<TensorId> inputs;
  std::vector<TensorId> outputs;
  Attributes attributes;
  // For messages and reports: the node of the model that this one is, or is a part of.
  size_t index = 0;
  const char* source_name = nullptr;

  // Set by checking.
  std::vector<InputUse> uses;
  std::shared_ptr<Operator> implementation;
  // Set by compiling.
  bool decides_shapes = false;  // A later plan needs its values, so planning computes them.
  std::string tuning_key;
  const KernelInfo* forced_kernel = nullptr;

  bool Is(std::string_view name) const { return name == op->name; }

  // The attribute, if it is there and has this type of Attribute::Value.
  template <class T>
  const T* Find(std::string_view name) const {
    for (const Attribute& attribute : attributes) {
      if (attribute.name == name) return std::get_if<T>(&attribute.value);
    }
    return nullptr;
  }
  template <class T>
  T Get(std::string_view name, T absent = {}) const {
    const T* value = Find<T>(name);
    return value == nullptr ? absent : *value;
  }
  void Set(std::string_view name, Attribute::Value value);
};

// A node for a rewrite to put in place of `original`. The operator must exist.
Node MakeNode(const Node& original, std::string_view op, std::vector<TensorId> inputs,
              std::vector<TensorId> outputs, Attributes attributes = {});

// Every id is in range, every tensor is written once before it is read, and every constant has the
// bytes that its shape needs.
struct Graph {
  std::string name;
  std::vector<Tensor> tensors;
  std::vector<std::string> tensor_names;  // Of the first tensors; the rest have none.
  std::vector<Node> nodes;                // In the order in which they run.
  std::vector<TensorId> inputs;
  std::vector<TensorId> outputs;
  size_t nesting = 0;
  // Keeps alive what the tensors point to.
  std::vector<std::shared_ptr<const void>> storage;

  // Both invalidate references to tensors. The second copies the bytes.
  TensorId AddResult(const TensorFormat& format);
  TensorId AddConstant(const TensorFormat& format, Shape shape, std::span<const std::byte> bytes);

  std::string_view NameOf(TensorId id) const {
    return id < tensor_names.size() ? std::string_view(tensor_names[id]) : std::string_view();
  }
};

// Whether the node does more than compute its outputs: it touches a variable, or runs a graph.
bool HasEffects(std::span<const Tensor> tensors, const Node& node);

// How many times each tensor is a node's input or the graph's output.
std::vector<uint32_t> CountUses(const Graph& graph);

// For messages: "operator 3 (CONV_2D)", "tensor 7 ('logits')".
std::string DescribeNode(const Node& node);
std::string DescribeTensor(TensorId id, std::string_view name);

// Refuses a shape of too high a rank, or that takes more bytes than the limit.
Status CheckTensorSize(const Shape& shape, DataType type, size_t max_bytes);

}  // namespace kernsmith
