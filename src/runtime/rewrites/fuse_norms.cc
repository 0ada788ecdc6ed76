// Finds layer norm, RMS norm and instance norm, and makes each one NORM.
//
// Exporters spell them in many ways, so this matches no list of nodes. From each tensor x whose
// mean is taken, it works out what the nodes after it compute, as polynomials in x and its moments.
// Any tensor that comes to (x - mean) / sqrt(variance + epsilon) * scale + shift is a norm.

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "src/base/sizes.h"
#include "src/operators/reduce/norm.h"
#include "src/operators/reduce/reduction.h"
#include "src/runtime/rewrites/moment_polynomial.h"
#include "src/runtime/rewrites/patterns.h"
#include "src/runtime/rewrites/rewrites.h"

namespace kernsmith {
namespace {

// Bounds on the search from one tensor, and on what it keeps of one result.
constexpr size_t kMostNormNodes = 64;
constexpr size_t kMostTerms = 4;
constexpr int kHighestDegree = 4;

struct Tracked {
  Polynomial polynomial;
  // One number for each group of x that is normalized together, so far spread over nothing.
  bool is_statistic = false;
  // It is right only while the statistics have their typical shape, or the groups their size.
  bool pins_shape = false;
  bool pins_size = false;
};

// Monomial::inverse_deviation stands for 1 / sqrt(factor * variance + epsilon).
struct Deviation {
  bool centers;
  double factor;
  double epsilon;

  bool operator==(const Deviation&) const = default;
};

std::optional<std::vector<size_t>> ReducedAxes(const Graph& graph, const Node& node) {
  if ((!node.Is("MEAN") && !node.Is("SUM")) || !IsOnFloats(graph, node)) return std::nullopt;
  const auto listed = IntegerValues(graph, node.inputs[1]);
  if (!listed || listed->empty()) return std::nullopt;
  std::set<size_t> axes;
  for (const int64_t entry : *listed) {
    const auto axis = ResolveAxis(entry, graph.tensors[node.inputs[0]].shape.size());
    if (!axis.ok()) return std::nullopt;
    axes.insert(*axis);
  }
  return std::vector(axes.begin(), axes.end());
}

bool IsSmall(const Polynomial& polynomial) {
  return polynomial.size() <= kMostTerms && std::ranges::all_of(polynomial, [](const auto& term) {
           const Monomial& m = term.first;
           return std::isfinite(term.second) && m.constants.size() <= 1 &&
                  m.x + m.mean + m.mean_square + std::abs(m.inverse_deviation) <= kHighestDegree;
         });
}

class NormFinder {
 public:
  NormFinder(Graph& graph, TensorId x, std::vector<size_t> axes)
      : graph_(graph),
        x_(x),
        shape_(graph.tensors[x].shape),
        axes_(std::move(axes)),
        values_{{x, {.polynomial = {{{.x = 1}, 1}}}}} {}

  // readers[id] lists the nodes that read a tensor.
  void Run(const std::vector<std::vector<size_t>>& readers, const GraphIndex& index) {
    const auto statistics = ReducedShape(shape_, axes_, /*keep_axes=*/true);
    if (!statistics.ok() || !ViewOfNorm(shape_, axes_).ok()) return;
    statistics_shape_ = *statistics;
    std::set<size_t> waiting;
    const auto follow = [&](TensorId id) {
      waiting.insert(
          readers[id].begin(),
          readers[id].begin() + std::min<ptrdiff_t>(std::ssize(readers[id]), kMostNormNodes));
    };
    follow(x_);
    for (size_t visited = 0; visited < kMostNormNodes && !waiting.empty(); ++visited) {
      Node& node = graph_.nodes[waiting.extract(waiting.begin()).value()];
      std::optional<Tracked> value = Evaluate(node);
      if (!value || !IsSmall(value->polynomial)) continue;
      const TensorId result = node.outputs[0];
      const bool is_clamped = HasActivation(node);
      // Past a norm that is needed anyway, a second one would cost more than a scale and a shift.
      if ((ReplaceIfNorm(node, *value) && index.Uses(result) > 1) || is_clamped) continue;
      values_[result] = *std::move(value);
      follow(result);
    }
  }

 private:
  std::optional<Tracked> Operand(TensorId id) const {
    if (const auto known = values_.find(id); known != values_.end()) return known->second;
    if (const auto scalar = ScalarValue(graph_, id, shape_.size())) {
      return Tracked{Number(*scalar), /*is_statistic=*/true};
    }
    if (!graph_.tensors[id].is_constant) return std::nullopt;
    return Tracked{{{{.constants = {id}}, 1}}};
  }

  // Whether a statistic broadcasts along the axes that were reduced, and no others.
  bool IsAligned(TensorId id) const {
    Shape shape = graph_.tensors[id].shape;
    if (shape.size() > shape_.size()) return false;
    shape.insert(shape.begin(), shape_.size() - shape.size(), 1);
    return !values_.contains(id) || shape == statistics_shape_;
  }

  std::optional<Tracked> Evaluate(const Node& node) {
    if (node.outputs.size() != 1 || node.inputs.empty() || !IsOnFloats(graph_, node))
      return std::nullopt;
    std::optional<Tracked> value = Operand(node.inputs[0]);
    if (!value) return std::nullopt;
    if (node.Is("RESHAPE")) {
      const auto sizes = RequestedShape(graph_, node);
      if (!value->is_statistic || !sizes || std::ranges::count(*sizes, -1) > 0) return std::nullopt;
      value->pins_shape = true;
      return value;
    }
    std::optional<Polynomial> result;
    if (const auto axes = ReducedAxes(graph_, node)) {
      if (*axes != axes_ || graph_.tensors[node.inputs[0]].shape != shape_) return std::nullopt;
      const size_t size = SaturatingProduct(shape_) / SaturatingProduct(statistics_shape_);
      result =
          Mean(Product(value->polynomial, Number(node.Is("SUM") ? static_cast<double>(size) : 1)));
      value->is_statistic = true;
      value->pins_shape |= !node.Get("keep_dims", false);
      value->pins_size |= node.Is("SUM");
    } else if (node.inputs.size() == 1) {
      result = EvaluateUnary(node, value->polynomial);
    } else if (const auto other =
                   node.inputs.size() == 2 ? Operand(node.inputs[1]) : std::nullopt) {
      if (!Combine(node, *value, *other)) return std::nullopt;
      result = EvaluateBinary(node, value->polynomial, other->polynomial);
    }
    if (!result) return std::nullopt;
    value->polynomial = *std::move(result);
    return value;
  }

  // Merges what is known of two operands, if they broadcast as the polynomials assume.
  bool Combine(const Node& node, Tracked& left, const Tracked& right) const {
    const bool both_statistics = left.is_statistic && right.is_statistic;
    const Tensor& result = graph_.tensors[node.outputs[0]];
    if (both_statistics ? result.elements() != SaturatingProduct(statistics_shape_)
                        : (left.is_statistic && !IsAligned(node.inputs[0])) ||
                              (right.is_statistic && !IsAligned(node.inputs[1]))) {
      return false;
    }
    left.is_statistic = both_statistics;
    left.pins_shape |= right.pins_shape;
    left.pins_size |= right.pins_size;
    return true;
  }

  std::optional<Polynomial> EvaluateUnary(const Node& node, const Polynomial& a) {
    if (node.Is("NEG")) return Product(a, Number(-1));
    if (node.Is("SQUARE")) return Product(a, a);
    if (node.Is("RSQRT")) return Root(a, -1);
    if (node.Is("SQRT")) return Root(a, 1);
    if (node.Is("RELU") && AsDeviation(a)) return a;
    return std::nullopt;
  }

  std::optional<Polynomial> EvaluateBinary(const Node& node, const Polynomial& a,
                                           const Polynomial& b) {
    if (node.Is("ADD")) return Sum(a, b);
    if (node.Is("SUB")) return Sum(a, b, -1);
    if (node.Is("MUL")) return Product(a, b);
    if (node.Is("SQUARED_DIFFERENCE")) return Product(Sum(a, b, -1), Sum(a, b, -1));
    if (node.Is("DIV")) {
      const auto reciprocal = Reciprocal(b);
      return reciprocal ? std::optional(Product(a, *reciprocal)) : std::nullopt;
    }
    if (node.Is("POW") && b == Number(2)) return Product(a, a);
    if (node.Is("POW") && b == Number(0.5)) return Root(a, 1);
    if (node.Is("POW") && b == Number(-0.5)) return Root(a, -1);
    // The mean square less the squared mean is often kept from going below 0.
    if (node.Is("MAXIMUM") && (a.empty() || b.empty()) && AsDeviation(Sum(a, b))) return Sum(a, b);
    return std::nullopt;
  }

  static std::optional<Deviation> AsDeviation(const Polynomial& radicand) {
    const Deviation deviation = {radicand.contains({.mean = 2}),
                                 Coefficient(radicand, {.mean_square = 1}),
                                 Coefficient(radicand, {})};
    Polynomial expected = Sum(Number(deviation.epsilon), {{{.mean_square = 1}, deviation.factor}});
    if (deviation.centers) expected[{.mean = 2}] = -deviation.factor;
    const bool matches =
        deviation.factor > 0 && deviation.epsilon >= 0 && AreClose(radicand, expected);
    return matches ? std::optional(deviation) : std::nullopt;
  }

  // The square root to the power 1 or -1.
  std::optional<Polynomial> Root(const Polynomial& radicand, int power) {
    const auto deviation = AsDeviation(radicand);
    if (!deviation || (deviation_ && deviation_ != deviation)) return std::nullopt;
    deviation_ = deviation;
    return Polynomial{{{.inverse_deviation = -power}, 1}};
  }

  bool ReplaceIfNorm(Node& node, const Tracked& value) const {
    if (!deviation_ || graph_.tensors[node.outputs[0]].shape != shape_) return false;
    std::vector<TensorId> scale, shift;
    double gain = 0;
    for (const auto& [monomial, coefficient] : value.polynomial) {
      if (monomial.x == 1) scale = monomial.constants, gain = coefficient;
      if (monomial.inverse_deviation == 0) shift = monomial.constants;
    }
    Polynomial expected = {{{.x = 1, .inverse_deviation = 1, .constants = scale}, gain}};
    if (deviation_->centers)
      expected[{.mean = 1, .inverse_deviation = 1, .constants = scale}] = -gain;
    if (!shift.empty()) expected[{.constants = shift}] = 1;
    // A scale leaves the model no other size of group to run at.
    if (gain < 1e-6 || gain > 1e6 || !AreClose(value.polynomial, expected) ||
        (value.pins_size && (scale.empty() || ViewOfNorm(shape_, axes_)->inner != 1))) {
      return false;
    }

    std::vector<TensorId> inputs = {x_};
    for (const std::vector<TensorId>& constant : {scale, shift}) {
      inputs.push_back(constant.empty() ? kNoTensor : constant[0]);
      if (!constant.empty() &&
          !CheckNormWeights(shape_, axes_, graph_.tensors[constant[0]].shape).ok()) {
        return false;
      }
    }
    Attributes attributes = {{"axes", std::vector<int64_t>(axes_.begin(), axes_.end())},
                             {"rank", static_cast<int64_t>(shape_.size())},
                             {"centers", deviation_->centers},
                             {"variance_factor", deviation_->factor / (gain * gain)},
                             {"epsilon", deviation_->epsilon / (gain * gain)}};
    if (value.pins_shape) {
      attributes.push_back({"statistics_shape", std::vector<int64_t>(statistics_shape_.begin(),
                                                                     statistics_shape_.end())});
    }
    const Activation activation = node.Get("activation", Activation::kNone);
    if (activation != Activation::kNone) attributes.push_back({"activation", activation});
    node = MakeNode(node, "NORM", std::move(inputs), node.outputs, std::move(attributes));
    return true;
  }

  Graph& graph_;
  TensorId x_;
  Shape shape_;
  std::vector<size_t> axes_;
  Shape statistics_shape_;
  std::map<TensorId, Tracked> values_;
  std::optional<Deviation> deviation_;
};

// What was squared to make this tensor, or else the tensor.
TensorId BeforeSquaring(const Graph& graph, const GraphIndex& index, TensorId id) {
  const Node* node = index.Producer(id);
  if (node == nullptr) return id;
  const bool squares = node->Is("SQUARE") ||
                       (node->Is("MUL") && node->inputs[0] == node->inputs[1]) ||
                       (node->Is("POW") && ScalarValue(graph, node->inputs[1], kMaxRank) == 2.0f);
  return squares ? node->inputs[0] : id;
}

}  // namespace

void FuseNorms(Graph& graph, const KernelChoice& /*choice*/) {
  const GraphIndex index(graph);
  std::vector<std::vector<size_t>> readers(graph.tensors.size());
  for (size_t i = 0; i < graph.nodes.size(); ++i) {
    for (const TensorId id : graph.nodes[i].inputs) {
      if (id != kNoTensor) readers[id].push_back(i);
    }
  }
  for (const Node& node : graph.nodes) {
    if (auto axes = ReducedAxes(graph, node)) {
      const TensorId x = BeforeSquaring(graph, index, node.inputs[0]);
      if (graph.tensors[x].elements() > 0)
        NormFinder(graph, x, *std::move(axes)).Run(readers, index);
    }
  }
}

}  // namespace kernsmith
