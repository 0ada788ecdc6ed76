// WHILE, IF and CALL.

#include "src/runtime/control_flow.h"

#include <algorithm>
#include <vector>

#include "src/base/sizes.h"
#include "src/runtime/operator.h"

namespace kernsmith {
namespace {

using Types = std::vector<DataType>;

Types TypesOf(const Graph& graph, const std::vector<TensorId>& ids) {
  Types types(ids.size());
  std::ranges::transform(ids, types.begin(),
                         [&](TensorId id) { return graph.tensors[id].declared_type; });
  return types;
}

// The node's inputs from `first` on, and its outputs.
Types InputTypes(const NodeView& node, size_t first = 0) {
  Types types;
  for (size_t i = first; i < node.input_count(); ++i) types.push_back(node.input(i).declared_type);
  return types;
}

Types OutputTypes(const NodeView& node) {
  Types types(node.output_count());
  for (size_t i = 0; i < types.size(); ++i) types[i] = node.output(i).declared_type;
  return types;
}

Result<GraphHandle> ReadGraph(CheckContext& node, const char* name, const Types& inputs,
                              const Types& outputs) {
  GraphHandle graph;
  node.Read(name, graph);
  if (graph == nullptr) return InvalidArgument("it has no ", name);
  if (TypesOf(*graph, graph->inputs) != inputs || TypesOf(*graph, graph->outputs) != outputs) {
    return InvalidArgument("the number or the types of the inputs and outputs of its ", name,
                           " do not suit it");
  }
  return graph;
}

Result<bool> Truth(const Value& condition) {
  if (SaturatingProduct(*condition.shape) == 1)
    return *static_cast<const uint8_t*>(condition.data) != 0;
  return InvalidArgument("its condition has shape ", *condition.shape, ", not one element");
}

class While final : public ControlFlow {
 public:
  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectManyInputs(node.input_count()));
    const Types carried = InputTypes(node);
    if (OutputTypes(node) != carried)
      return InvalidArgument("its outputs are not of its inputs' types");
    KERNSMITH_RETURN_IF_ERROR(
        ReadGraph(node, "condition_graph", carried, {DataType::kBool}).status());
    return ReadGraph(node, "body_graph", carried, carried).status();
  }

  Status Run(ControlContext& context) const override {
    for (std::span<const Value> carried = context.inputs();;) {
      KERNSMITH_ASSIGN_OR_RETURN(carried, context.SetOutputs(carried));
      KERNSMITH_ASSIGN_OR_RETURN(const auto condition, context.Call("condition_graph", carried));
      KERNSMITH_ASSIGN_OR_RETURN(const bool goes_on, Truth(condition[0]));
      if (!goes_on) return {};
      KERNSMITH_ASSIGN_OR_RETURN(carried, context.Call("body_graph", carried));
    }
  }
};

class If final : public ControlFlow {
 public:
  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectManyInputs(node.output_count()));
    KERNSMITH_RETURN_IF_ERROR(node.ExpectType(node.input(), {DataType::kBool}, "its condition"));
    KERNSMITH_RETURN_IF_ERROR(
        ReadGraph(node, "then_graph", InputTypes(node, 1), OutputTypes(node)).status());
    return ReadGraph(node, "else_graph", InputTypes(node, 1), OutputTypes(node)).status();
  }

  Status Run(ControlContext& context) const override {
    KERNSMITH_ASSIGN_OR_RETURN(const bool holds, Truth(context.inputs()[0]));
    KERNSMITH_ASSIGN_OR_RETURN(const auto results, context.Call(holds ? "then_graph" : "else_graph",
                                                                context.inputs().subspan(1)));
    return context.SetOutputs(results).status();
  }
};

// Its graph's nodes take its place, so that rewrites see what they compute.
class Call final : public LoweredOperator {
 public:
  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(
        node.ExpectOperands(node.input_count(), 0, std::max<size_t>(node.output_count(), 1)));
    KERNSMITH_ASSIGN_OR_RETURN(const GraphHandle graph,
                               ReadGraph(node, "graph", InputTypes(node), OutputTypes(node)));
    return node.Inline(graph);
  }
};

}  // namespace

std::unique_ptr<Operator> MakeWhile() { return std::make_unique<While>(); }
std::unique_ptr<Operator> MakeIf() { return std::make_unique<If>(); }
std::unique_ptr<Operator> MakeCall() { return std::make_unique<Call>(); }

}  // namespace kernsmith
