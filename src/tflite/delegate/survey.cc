#include "src/tflite/delegate/survey.h"

#include <algorithm>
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
    if (context_.tensors[tensor].allocation != Tensor::kConstant && written_.insert(id).second) {
      KERNSMITH_RETURN_IF_ERROR(builder_.MarkInput(id));
    }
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
      KERNSMITH_ASSIGN_OR_RETURN(ids.emplace_back(), IdOf(tensor));
    }
    return builder_.Finish(ids);
  }

 private:
  Result<TensorId> IdOf(TensorId tensor) {
    if (tensor >= context_.tensor_count) return InvalidArgument("a tensor is missing");
    if (const auto known = ids_.find(tensor); known != ids_.end()) return known->second;
    return ids_.emplace(tensor, AddTensor(context_.tensors[tensor], builder_)).first->second;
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

}  // namespace

Result<Survey> SurveyGraph(Context& context) {
  Array<int>* plan = nullptr;
  if (context.get_execution_plan(&context, &plan) != kOk) return InvalidArgument("it has no plan");
  Survey survey;
  Mirror mirror(context);
  std::vector<int> makers;
  for (const int index : plan->elements()) {
    Node* node = nullptr;
    Registration* kind = nullptr;
    if (context.get_node(&context, index, &node, &kind) != kOk) continue;
    Result<NodeSpec> spec = TranslateNode(context, *node, *kind);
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
                                   std::span<const int> outputs) {
  Mirror mirror(context);
  std::erase_if(inputs, [&](int tensor) { return IsConstant(context, survey, tensor); });
  for (const int tensor : inputs) KERNSMITH_RETURN_IF_ERROR(mirror.Read(tensor).status());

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
