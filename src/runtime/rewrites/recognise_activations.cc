// Finds SiLU, GELU and hard swish among float32 operators, by what those compute.

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>
#include <vector>

#include "src/base/quantization.h"
#include "src/runtime/rewrites/gated_polynomial.h"
#include "src/runtime/rewrites/rewrites.h"

namespace kernsmith {
namespace {

// No exporter spells an activation in more.
constexpr size_t kMostNodes = 12;

bool MayTakePart(const Node& node) {
  return !node.inputs.empty() && node.inputs.size() <= 2 &&
         std::ranges::count(node.inputs, kNoTensor) == 0 && !node.op->traits.product;
}

// What a node makes of its operands. `b` is `a` if it has only one.
MaybeGated Compute(const Node& node, const GatedPolynomial& a, const GatedPolynomial& b) {
  const auto negative = [](const GatedPolynomial& x) {
    return *Product(x, GatedPolynomial::Constant(-1));
  };
  if (node.Is("ADD")) return Sum(a, b);
  if (node.Is("SUB")) return Sum(a, negative(b));
  if (node.Is("MUL") || node.Is("SQUARE")) return Product(a, b);
  if (node.Is("DIV")) return Quotient(a, b);
  if (node.Is("NEG")) return negative(a);
  if (node.Is("LOGISTIC")) return LogisticOf(a);
  if (node.Is("TANH")) return TanhOf(a);
  if (node.Is("EXP")) return ExpOf(a);
  if (node.Is("RELU")) return Clamped(a, 0, HUGE_VAL);
  if (node.Is("RELU6")) return Clamped(a, 0, 6);
  if (node.Is("RELU_0_TO_1")) return Clamped(a, 0, 1);
  if (node.Is("RELU_N1_TO_1")) return Clamped(a, -1, 1);

  const bool is_minimum = node.Is("MINIMUM"), is_bound = is_minimum || node.Is("MAXIMUM");
  const std::optional<double> constant = ConstantValue(b);
  if (!constant) return is_bound && ConstantValue(a) ? Compute(node, b, a) : std::nullopt;
  if (is_bound)
    return is_minimum ? Clamped(a, -HUGE_VAL, *constant) : Clamped(a, *constant, HUGE_VAL);
  const MaybeGated square = node.Is("POW") ? Product(a, a) : std::nullopt;
  if (square && *constant == 3) return Product(*square, a);
  return constant == 2 ? square : std::nullopt;
}

// Reads back from one result, as far as one tensor.
class Reader {
 public:
  Reader(const Graph& graph, const GraphIndex& index, TensorId source)
      : graph_(graph), index_(index), source_(source) {}

  // Nothing, unless only the result's own nodes read the values between.
  MaybeGated ReadAll(TensorId result) {
    const MaybeGated whole = Read(result);
    for (const TensorId id : results_) {
      size_t reads = 0;
      for (const TensorId other : results_)
        reads += std::ranges::count(index_.Producer(other)->inputs, id);
      if (id != result && reads != index_.Uses(id)) return std::nullopt;
    }
    return whole;
  }

 private:
  MaybeGated Read(TensorId id) {
    const Tensor& tensor = graph_.tensors[id];
    if (tensor.format.type != DataType::kFloat32) return std::nullopt;
    if (id == source_) return GatedPolynomial::Variable();
    if (tensor.data != nullptr) return ReadConstant(tensor);

    const Node* node = index_.Producer(id);
    if (node == nullptr || !MayTakePart(*node) || ++visits_ > 2 * kMostNodes) return std::nullopt;
    if (std::ranges::count(results_, id) == 0) results_.push_back(id);
    const MaybeGated a = Read(node->inputs[0]);
    const MaybeGated b = a && node->inputs.size() == 2 ? Read(node->inputs[1]) : a;
    const MaybeGated value = a && b ? Compute(*node, *a, *b) : std::nullopt;
    const auto activation = node->Get<Activation>("activation");
    if (!value || activation == Activation::kNone) return value;
    return Clamped(*value, ActivationRange(activation).min, ActivationRange(activation).max);
  }

  // One of a higher rank than the source would change the result's shape.
  MaybeGated ReadConstant(const Tensor& tensor) const {
    if (tensor.elements() != 1 || tensor.shape.size() > graph_.tensors[source_].shape.size()) {
      return std::nullopt;
    }
    float value = 0;
    std::memcpy(&value, tensor.data, sizeof(value));
    return std::isfinite(value) ? MaybeGated(GatedPolynomial::Constant(value)) : std::nullopt;
  }

  const Graph& graph_;
  const GraphIndex& index_;
  TensorId source_;
  std::vector<TensorId> results_;
  size_t visits_ = 0;
};

// The tensors that a node might be an activation of, nearest first.
std::vector<TensorId> Ancestors(const Graph& graph, const GraphIndex& index, const Node& node) {
  std::vector<TensorId> ids = {node.outputs[0]};
  for (size_t i = 0; i < ids.size() && i < kMostNodes; ++i) {
    const Node* producer = index.Producer(ids[i]);
    if (producer == nullptr || !MayTakePart(*producer)) continue;
    for (const TensorId id : producer->inputs) {
      if (!graph.tensors[id].is_constant && std::ranges::count(ids, id) == 0) ids.push_back(id);
    }
  }
  // An activation reads its argument at least twice.
  std::erase_if(ids, [&](TensorId id) { return id == node.outputs[0] || index.Uses(id) < 2; });
  return ids;
}

}  // namespace

void RecogniseActivations(Graph& graph, const KernelChoice& /*choice*/) {
  const GraphIndex index(graph);
  for (Node& node : graph.nodes) {
    if (!node.Is("MUL") && !node.Is("DIV") && !node.Is("ADD")) continue;
    for (const TensorId source : Ancestors(graph, index, node)) {
      const MaybeGated function = Reader(graph, index, source).ReadAll(node.outputs[0]);
      if (function && function->IsHardSwish()) {
        node = MakeNode(node, "HARD_SWISH", {source}, node.outputs);
      } else if (function && function->IsCubicSwish()) {
        node = MakeNode(node, "SWISH", {source}, node.outputs,
                        {{"linear", function->argument[1]}, {"cubic", function->argument[3]}});
      } else {
        continue;
      }
      break;
    }
  }
}

}  // namespace kernsmith
