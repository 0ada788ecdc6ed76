#include "src/tflite/delegate/survey.h"

#include <algorithm>
#include <functional>
#include <set>
#include <utility>

#include "src/base/errors.h"
#include "src/tflite/delegate/translate.h"

namespace kernsmith::litert {
namespace {

// A builder that is addressed by LiteRT's numbers.
class Mirror {
 public:
  explicit Mirror(const Context& context) : context_(context) {}

  // Whatever is read before a node has written it becomes an input.
  Result<TensorId> Read(TensorId tensor) {
    if (tensor == kNoTensor) return kNoTensor;
    KERNSMITH_ASSIGN_OR_RETURN(const TensorId id, IdOf(tensor));
    const Tensor& source = context_.tensors[tensor];
    if (source.allocation == Tensor::kConstant || !written_.insert(id).second) return id;
    // State stays in LiteRT's tensor, which it resets. Our variable is a copy for one run.
    KERNSMITH_ASSIGN_OR_RETURN(const TensorId input,
                               source.is_variable ? AddTensor(source, builder_) : id);
    KERNSMITH_RETURN_IF_ERROR(builder_.MarkInput(input));
    if (input != id) KERNSMITH_RETURN_IF_ERROR(builder_.AddNode({"ASSIGN_VARIABLE", {id, input}}));
    return id;
  }

  Status AddNode(NodeSpec node) {
    for (TensorId& tensor : node.inputs) {
      KERNSMITH_ASSIGN_OR_RETURN(tensor, Read(tensor));
    }
    for (TensorId& tensor : node.outputs) {
      KERNSMITH_ASSIGN_OR_RETURN(tensor, IdOf(tensor));
    }
    KERNSMITH_RETURN_IF_ERROR(builder_.AddNode(node));
    written_.insert(node.outputs.begin(), node.outputs.end());
    return {};
  }

  Result<GraphHandle> Finish(std::span<const int> outputs) {
    std::vector<TensorId> ids;
    for (const int tensor : outputs) {
      KERNSMITH_ASSIGN_OR_RETURN(const TensorId id, IdOf(tensor));
      const Tensor& target = context_.tensors[tensor];
      KERNSMITH_ASSIGN_OR_RETURN(const TensorId output,
                                 target.is_variable ? AddTensor(target, builder_) : id);
      if (output != id)
        KERNSMITH_RETURN_IF_ERROR(builder_.AddNode({"READ_VARIABLE", {id}, {output}}));
      ids.push_back(output);
    }
    return builder_.Finish(ids);
  }

 private:
  Result<TensorId> IdOf(TensorId tensor) {
    if (tensor >= context_.tensor_count) return InvalidArgument("a tensor is missing");
    if (const auto known = ids_.find(tensor); known != ids_.end()) return known->second;
    const Tensor& source = context_.tensors[tensor];
    const std::string variable_name = source.is_variable ? Concat("tensor ", tensor) : "";
    return ids_.emplace(tensor, AddTensor(source, builder_, variable_name)).first->second;
  }

  const Context& context_;
  GraphBuilder builder_;
  std::map<TensorId, Result<TensorId>> ids_;
  std::set<TensorId> written_;
};

bool IsConstant(const Context& context, const Survey& survey, TensorId tensor) {
  return tensor == kNoTensor || context.tensors[tensor].allocation == Tensor::kConstant ||
         survey.constant_makers.contains(tensor);
}

// The variable tensors that are not one node's own state. LiteRT may reorder partitions past their
// other users.
std::set<int> SharedVariables(Context& context, std::span<const int> plan) {
  std::set<int> read, shared;
  for (const int index : plan) {
    Node* node = nullptr;
    Registration* kind = nullptr;
    if (context.get_node(&context, index, &node, &kind) != kOk) continue;
    for (const int tensor : node->inputs->elements()) {
      if (!read.insert(tensor).second) shared.insert(tensor);
    }
    shared.insert(node->outputs->elements().begin(), node->outputs->elements().end());
  }
  std::erase_if(shared, [&](int id) { return id < 0 || !context.tensors[id].is_variable; });
  return shared;
}

}  // namespace

Result<Survey> SurveyGraph(Context& context) {
  Array<int>* plan = nullptr;
  if (context.get_execution_plan(&context, &plan) != kOk) return InvalidArgument("it has no plan");
  Survey survey;
  Mirror mirror(context);
  std::vector<int> makers;
  const auto is_shared = [shared = SharedVariables(context, plan->elements())](int tensor) {
    return shared.contains(tensor);
  };
  for (const int index : plan->elements()) {
    Node* node = nullptr;
    Registration* kind = nullptr;
    if (context.get_node(&context, index, &node, &kind) != kOk) continue;
    Result<NodeSpec> spec = TranslateNode(context, *node, *kind);
    if (std::ranges::any_of(node->inputs->elements(), std::cref(is_shared)) ||
        std::ranges::any_of(node->outputs->elements(), std::cref(is_shared))) {
      spec = Unsupported("it shares a variable with another node");
    }
    if (spec.ok()) spec->index = index;
    if (const Status status = spec.ok() ? mirror.AddNode(*spec) : spec.status(); !status.ok()) {
      survey.reasons.push_back(
          Concat("node ", index, " (", OperatorName(*kind), "): ", status.message()));
      continue;
    }
    const bool is_maker = std::ranges::all_of(
        spec->inputs, [&](TensorId tensor) { return IsConstant(context, survey, tensor); });
    for (const TensorId tensor : spec->outputs) {
      if (is_maker) survey.constant_makers[tensor] = index;
    }
    (is_maker ? makers : survey.claimed).push_back(index);
    survey.supported[index] = *std::move(spec);
  }
  // Among several partitions, one would have to copy out the weights of the others in every run.
  if (survey.reasons.empty())
    survey.claimed.insert(survey.claimed.end(), makers.begin(), makers.end());
  std::ranges::sort(survey.claimed);
  return survey;
}

Result<GraphHandle> BuildPartition(const Context& context, const Survey& survey,
                                   std::span<const int> nodes, std::vector<int>& inputs,
                                   std::vector<int>& outputs) {
  Mirror mirror(context);
  std::erase_if(inputs, [&](int tensor) { return IsConstant(context, survey, tensor); });
  for (const int tensor : inputs) {
    KERNSMITH_RETURN_IF_ERROR(mirror.Read(tensor).status());
    if (context.tensors[tensor].is_variable && std::ranges::count(outputs, tensor) == 0)
      outputs.push_back(tensor);
  }

  std::set<int> needed(nodes.begin(), nodes.end());
  for (std::vector<int> pending(nodes.begin(), nodes.end()); !pending.empty();) {
    const NodeSpec& node = survey.supported.at(pending.back());
    pending.pop_back();
    for (const TensorId tensor : node.inputs) {
      const auto maker = survey.constant_makers.find(tensor);
      if (maker != survey.constant_makers.end() && needed.insert(maker->second).second) {
        pending.push_back(maker->second);
      }
    }
  }
  for (const int index : needed)
    KERNSMITH_RETURN_IF_ERROR(mirror.AddNode(survey.supported.at(index)));
  return mirror.Finish(outputs);
}

}  // namespace kernsmith::litert
