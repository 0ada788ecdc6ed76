// Finds rotary embedding, and makes it one ROTARY_EMBEDDING. With a and b the halves of x's rows:
//
//   x * cos + concatenate(-b, a) * sin      or      concatenate(a * cos - b * sin, b * cos + a *
//   sin)
//
// in any order of operands. Both come to the same two sums of products, one for each half.

#include <algorithm>
#include <optional>
#include <utility>

#include "src/operators/attention/rotary.h"
#include "src/runtime/rewrites/patterns.h"
#include "src/runtime/rewrites/rewrites.h"

namespace kernsmith {
namespace {

constexpr int kDeepest = 5;

// The first or second half of each row of `source`.
struct Half {
  TensorId source;
  int side;
  std::vector<int64_t> sizes;  // What `source` must have for that to be so; -1 for any.
};

// A half of x, times a table.
struct Term {
  int side = 0;
  bool is_negated = false;
  TensorId table = kNoTensor;
  bool table_is_whole = false;  // As wide as x.
};

class RotaryFinder {
 public:
  RotaryFinder(const Graph& graph, const GraphIndex& index) : graph_(graph), index_(index) {}

  void ReplaceIfRotary(Node& node) {
    const auto half = FindHalf(node.outputs[0], kDeepest);
    if (!half || ShapeOf(half->source) != ShapeOf(node.outputs[0])) return;
    x_ = half->source;
    sizes_ = half->sizes;
    std::vector<Term> sums[2];
    for (int side = 0; side < 2; ++side) {
      if (!Expand(node.outputs[0], side, {}, kDeepest, sums[side]) || sums[side].size() != 2)
        return;
      if (sums[side][0].side != side) std::swap(sums[side][0], sums[side][1]);
    }
    const TensorId cos = sums[0][0].table, sin = sums[0][1].table;
    if (!CheckRotaryShapes(ShapeOf(x_), ShapeOf(cos), ShapeOf(sin)).ok()) return;
    const bool whole = ShapeOf(cos).back() == ShapeOf(x_).back();
    const auto is = [whole](const Term& term, int side, bool is_negated, TensorId table) {
      return term.side == side && term.is_negated == is_negated && term.table == table &&
             term.table_is_whole == whole;
    };
    if (is(sums[0][0], 0, false, cos) && is(sums[0][1], 1, true, sin) &&
        is(sums[1][0], 1, false, cos) && is(sums[1][1], 0, false, sin)) {
      node = MakeNode(node, "ROTARY_EMBEDDING", {x_, cos, sin}, node.outputs, {{"shape", sizes_}});
    }
  }

 private:
  const Shape& ShapeOf(TensorId id) const { return graph_.tensors[id].shape; }

  const Node* Arithmetic(TensorId id) const {
    const Node* node = index_.Producer(id);
    return node != nullptr && IsOnFloats(graph_, *node) && !HasActivation(*node) &&
                   (node->Is("ADD") || node->Is("SUB") || node->Is("MUL") || node->Is("NEG") ||
                    (node->Is("CONCATENATION") && node->inputs.size() == 2))
               ? node
               : nullptr;
  }

  std::optional<Half> AsHalf(TensorId id) const {
    const Node* node = index_.Producer(id);
    if (node == nullptr || !IsOnFloats(graph_, *node)) return std::nullopt;
    const bool splits = node->Is("SPLIT") && node->outputs.size() == 2;
    if (!splits && !node->Is("SLICE") && !node->Is("STRIDED_SLICE")) return std::nullopt;
    const TensorId source = node->inputs[splits ? 1 : 0];
    Shape doubled = ShapeOf(id);
    if (doubled.empty()) return std::nullopt;
    doubled.back() *= 2;
    if (doubled != ShapeOf(source)) return std::nullopt;
    Half half = {source, node->outputs[0] == id ? 0 : 1, std::vector<int64_t>(doubled.size(), -1)};
    half.sizes.back() = static_cast<int64_t>(doubled.back());
    if (splits) return IntegerValues(graph_, node->inputs[0]) ? std::optional(half) : std::nullopt;
    return ReadSlice(*node, half) ? std::optional(half) : std::nullopt;
  }

  // For a slice that has the shape of a half.
  bool ReadSlice(const Node& slice, Half& half) const {
    const Shape& shape = ShapeOf(half.source);
    const auto begins = IntegerValues(graph_, slice.inputs[1]);
    const auto ends = IntegerValues(graph_, slice.inputs[2]);
    const bool is_strided = slice.Is("STRIDED_SLICE");
    if (!begins || !ends || begins->size() != shape.size() || ends->size() != shape.size())
      return false;
    if (is_strided &&
        IntegerValues(graph_, slice.inputs[3]) != std::vector<int64_t>(shape.size(), 1)) {
      return false;
    }
    for (const char* mask : {"ellipsis_mask", "new_axis_mask", "shrink_axis_mask"}) {
      if (slice.Get<int64_t>(mask) != 0) return false;
    }
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      const int64_t begin =
          (slice.Get<int64_t>("begin_mask") >> axis & 1) != 0 ? 0 : (*begins)[axis];
      const bool runs_to_end =
          is_strided ? (slice.Get<int64_t>("end_mask") >> axis & 1) != 0 : (*ends)[axis] == -1;
      if (axis + 1 == shape.size() && begin == half.sizes.back() / 2) {
        half.side = 1;
      } else if (begin != 0) {
        return false;
      }
      if (!runs_to_end) half.sizes[axis] = static_cast<int64_t>(shape[axis]);
    }
    return true;
  }

  std::optional<Half> FindHalf(TensorId id, int depth) const {
    const Node* node = Arithmetic(id);
    if (node == nullptr || depth == 0) return AsHalf(id);
    for (const TensorId input : node->inputs) {
      if (auto half = FindHalf(input, depth - 1)) return half;
    }
    return std::nullopt;
  }

  // Appends the terms of one side of a tensor as wide as x; or with no side, of one half as wide.
  // `term` holds the sign and the table that multiply it.
  bool Expand(TensorId id, std::optional<int> side, Term term, int depth,
              std::vector<Term>& terms) {
    const auto half = side ? std::nullopt : AsHalf(id);
    if (side ? id == x_ : half && half->source == x_) {
      term.side = side ? *side : half->side;
      for (size_t axis = 0; half && axis < sizes_.size(); ++axis) {
        sizes_[axis] = std::max(sizes_[axis], half->sizes[axis]);
      }
      terms.push_back(term);
      return term.table != kNoTensor;
    }
    const Node* node = Arithmetic(id);
    if (node == nullptr || depth-- == 0) return false;
    if (const auto scaling = AsScaling(graph_, *node)) {
      term.is_negated = !term.is_negated;
      return scaling->factor == -1 && Expand(scaling->input, side, term, depth, terms);
    }
    if (node->Is("CONCATENATION")) {
      const auto axis = node->Get<int64_t>("axis");
      return side && (axis == -1 || axis + 1 == std::ssize(ShapeOf(id))) &&
             Expand(node->inputs[*side], std::nullopt, term, depth, terms);
    }
    if (term.table != kNoTensor) return false;
    if (node->Is("MUL")) {
      const size_t known = terms.size();
      for (size_t i = 0; i < 2; ++i) {
        const Term product = {0, term.is_negated, node->inputs[1 - i], side.has_value()};
        if (Expand(node->inputs[i], side, product, depth, terms)) return true;
        terms.resize(known);
      }
      return false;
    }
    const Term second = {.is_negated = term.is_negated != node->Is("SUB")};
    return Expand(node->inputs[0], side, term, depth, terms) &&
           Expand(node->inputs[1], side, second, depth, terms);
  }

  const Graph& graph_;
  const GraphIndex& index_;
  TensorId x_ = kNoTensor;
  std::vector<int64_t> sizes_;
};

}  // namespace

void FuseRotaryEmbedding(Graph& graph, const KernelChoice& /*choice*/) {
  const GraphIndex index(graph);
  for (Node& node : graph.nodes) {
    if (node.Is("ADD") || node.Is("CONCATENATION"))
      RotaryFinder(graph, index).ReplaceIfRotary(node);
  }
}

}  // namespace kernsmith
