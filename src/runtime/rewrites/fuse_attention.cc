// Finds BATCH_MATMUL, scale, mask, SOFTMAX and BATCH_MATMUL, and makes them one ATTENTION. The
// reshapes, transposes and broadcasts round them become its views wherever strides can express
// that.

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "src/operators/attention/spelling.h"
#include "src/runtime/rewrites/patterns.h"
#include "src/runtime/rewrites/rewrites.h"

namespace kernsmith {
namespace {

using enum AttentionPart;

// No exporter writes longer runs of reshapes and the like.
constexpr size_t kLongestRun = 12;

// A view, whose numbers are in a tensor, which may be computed at run time, or else are listed.
struct ViewNode {
  AttentionView view;
  TensorId numbers = kNoTensor;
};

// What masks the scores: the addition of `mask`; or if there is a `fill`, a choice by `mask`.
struct Masking {
  Node* node;
  TensorId mask;
  TensorId fill = kNoTensor;
  bool fills_where_true = false;
};

struct AttentionMatch {
  std::array<TensorId, 4> inputs = {kNoTensor, kNoTensor, kNoTensor, kNoTensor};
  std::vector<Masking> maskings;
  std::vector<ViewNode> views;
  bool keys_transposed = false;
  bool values_transposed = false;
  double scale = 1;
  Node* last = nullptr;  // Writes the output.
};

class AttentionFuser {
 public:
  explicit AttentionFuser(Graph& graph)
      : graph_(graph), index_(graph), readers_(graph.tensors.size()) {
    for (Node& node : graph.nodes) {
      for (const TensorId id : node.inputs) {
        if (id != kNoTensor && index_.Uses(id) == 1) readers_[id] = &node;
      }
    }
  }

  void FuseAt(Node& product) {
    std::optional<AttentionMatch> match = MatchCore(product);
    if (!match || !Resolves(*match)) return;
    for (const AttentionPart part : {kQuery, kKeys, kValues}) AbsorbInput(*match, part);
    if (match->maskings.size() == 1 && match->maskings[0].fill == kNoTensor)
      AbsorbInput(*match, kMask);
    AbsorbOutput(*match);
    Replace(*match);
  }

 private:
  const Shape& ShapeOf(TensorId id) const { return graph_.tensors[id].shape; }

  Node* Producer(TensorId id, bool sole) const {
    Node* node = index_.Producer(id);
    return node != nullptr && (!sole || index_.Uses(id) == 1) ? node : nullptr;
  }

  bool IsProduct(const Node* node) const {
    return node != nullptr && node->Is("BATCH_MATMUL") && IsOnFloats(graph_, *node) &&
           !node->Get("transpose_left", false);
  }

  std::optional<ViewNode> AsView(const Node* node, AttentionPart part) const {
    if (node == nullptr || node->inputs.empty() || !IsOnFloats(graph_, *node)) return std::nullopt;
    const auto& inputs = node->inputs;
    const Shape& result = ShapeOf(node->outputs[0]);
    if (node->Is("RESHAPE")) {
      if (auto sizes = RequestedShape(graph_, *node)) {
        return ViewNode{{part, ViewKind::kReshape, *std::move(sizes)}};
      }
      if (inputs.size() < 2 || ShapeOf(inputs[1]).size() != 1) return std::nullopt;
      return ViewNode{{part, ViewKind::kReshape, {result.begin(), result.end()}}, inputs[1]};
    }
    if (part > kOutput) return std::nullopt;
    if (node->Is("TRANSPOSE") || (node->Is("BROADCAST_TO") && part != kOutput)) {
      auto numbers = IntegerValues(graph_, inputs[1]);
      if (!numbers) return std::nullopt;
      const ViewKind kind = node->Is("TRANSPOSE") ? ViewKind::kTranspose : ViewKind::kBroadcast;
      return ViewNode{{part, kind, *std::move(numbers)}};
    }
    const auto copies = static_cast<int64_t>(inputs.size());
    if (node->Is("CONCATENATION") && part != kOutput && !HasActivation(*node) &&
        std::ranges::count(inputs, inputs[0]) == copies) {
      return ViewNode{{part, ViewKind::kRepeat, {node->Get<int64_t>("axis"), copies}}};
    }
    return std::nullopt;
  }

  // Walks back from `id` through reshapes, and for the plain scores through scalings too.
  TensorId SkipReshapes(TensorId id, AttentionPart part, AttentionMatch& match) const {
    for (size_t step = 0; step < kLongestRun; ++step) {
      const Node* node = Producer(id, /*sole=*/true);
      if (node == nullptr) break;
      if (auto view = AsView(node, part)) {
        match.views.insert(match.views.begin(), *std::move(view));
        id = node->inputs[0];
      } else if (const auto scaling = AsScaling(graph_, *node); scaling && part == kScores) {
        match.scale *= scaling->factor;
        id = scaling->input;
      } else {
        break;
      }
    }
    return id;
  }

  // Walks back from masked scores to the product that made them. On failure `match` is unchanged.
  const Node* FindScores(TensorId id, AttentionMatch& match, size_t most_maskings) const {
    AttentionMatch attempt = match;
    const Node* product = Producer(SkipReshapes(id, kScores, attempt), /*sole=*/true);
    if (IsProduct(product)) {
      match = std::move(attempt);
      return product;
    }
    Node* node = Producer(id, /*sole=*/true);
    if (node == nullptr || most_maskings == 0) return nullptr;
    const bool adds = node->Is("ADD") && IsOnFloats(graph_, *node) && !HasActivation(*node);
    if (!adds && !node->Is("SELECT_V2")) return nullptr;
    for (size_t side = 0; side < 2; ++side) {
      Masking masking = {node, node->inputs[1 - side]};
      if (!adds) {
        // So low a fill absorbs any score, and to choose it is the same as to add it.
        masking = {node, node->inputs[0], node->inputs[2 - side], side == 1};
        const auto fill = ScalarValue(graph_, masking.fill, ShapeOf(masking.mask).size());
        if (!fill || !(*fill <= kRemovingMask)) continue;
      }
      if (const Node* found =
              FindScores(node->inputs[side + (adds ? 0 : 1)], match, most_maskings - 1)) {
        match.maskings.push_back(masking);
        return found;
      }
    }
    return nullptr;
  }

  std::optional<AttentionMatch> MatchCore(Node& product) const {
    if (!IsProduct(&product)) return std::nullopt;
    AttentionMatch match = {.values_transposed = product.Get("transpose_right", false),
                            .last = &product};
    const Node* softmax = Producer(SkipReshapes(product.inputs[0], kWeights, match), /*sole=*/true);
    if (softmax == nullptr || !softmax->Is("SOFTMAX") || !IsOnFloats(graph_, *softmax))
      return std::nullopt;
    const Node* scores =
        FindScores(SkipReshapes(softmax->inputs[0], kMaskedScores, match), match, 2);
    const auto* whole_beta = softmax->Find<int64_t>("beta");
    const double beta =
        whole_beta != nullptr ? static_cast<double>(*whole_beta) : softmax->Get("beta", 1.0);
    if (scores == nullptr || (beta != 1 && !match.maskings.empty())) return std::nullopt;
    match.scale *= beta;
    match.keys_transposed = scores->Get("transpose_right", false);
    match.inputs = {scores->inputs[0], scores->inputs[1], product.inputs[1],
                    match.maskings.empty() ? kNoTensor : match.maskings[0].mask};
    return match;
  }

  bool Resolves(const AttentionMatch& match) const {
    AttentionSpelling spelling = {.has_mask = !match.maskings.empty(),
                                  .keys_transposed = match.keys_transposed,
                                  .values_transposed = match.values_transposed};
    for (size_t i = 0; i < (spelling.has_mask ? 4 : 3); ++i) {
      if (graph_.tensors[match.inputs[i]].elements() == 0) return false;
      spelling.inputs[i] = ShapeOf(match.inputs[i]);
    }
    for (size_t i = 1; i < match.maskings.size(); ++i) {
      auto both = BroadcastShapes(spelling.inputs.back(), ShapeOf(match.maskings[i].mask));
      if (!both.ok() || std::ranges::count(*both, 0) > 0) return false;
      spelling.inputs.back() = *std::move(both);
    }
    for (const ViewNode& node : match.views) spelling.views.push_back(node.view);
    const double magnitude = std::fabs(match.scale);
    return magnitude > 1e-9 && magnitude < 1e9 && ResolveAttention(spelling).ok();
  }

  // Takes in as many of the nodes before an input as strides allow.
  void AbsorbInput(AttentionMatch& match, AttentionPart part) const {
    AttentionMatch longer = match;
    TensorId& input = longer.inputs[static_cast<size_t>(part)];
    for (size_t step = 0; step < kLongestRun; ++step) {
      const Node* node = Producer(input, /*sole=*/false);
      if (node == nullptr) return;
      if (auto view = AsView(node, part)) {
        longer.views.insert(longer.views.begin(), *std::move(view));
        input = node->inputs[0];
      } else if (const auto scaling = AsScaling(graph_, *node); scaling && part <= kKeys) {
        longer.scale *= scaling->factor;
        input = scaling->input;
      } else {
        return;
      }
      if (Resolves(longer)) match = longer;
    }
  }

  void AbsorbOutput(AttentionMatch& match) const {
    AttentionMatch longer = match;
    for (size_t step = 0; step < kLongestRun; ++step) {
      longer.last = readers_[longer.last->outputs[0]];
      auto view = AsView(longer.last, kOutput);
      if (!view) return;
      longer.views.push_back(*std::move(view));
      if (Resolves(longer)) match = longer;
    }
  }

  // Each masking's node comes to work on the masks alone, which are smaller than the scores.
  TensorId CombineMasks(const AttentionMatch& match) {
    TensorId total = kNoTensor;
    for (const Masking& masking : match.maskings) {
      if (masking.fill == kNoTensor && total == kNoTensor) {
        total = match.inputs.back();  // It may lie before some views.
        continue;
      }
      if (total == kNoTensor) {
        const float zero = 0;
        total = graph_.AddConstant({}, {}, std::as_bytes(std::span(&zero, 1)));
      }
      std::vector<TensorId> inputs = {masking.mask, total};
      if (masking.fill != kNoTensor) {
        inputs.insert(inputs.begin() + (masking.fills_where_true ? 1 : 2), masking.fill);
      }
      masking.node->inputs = std::move(inputs);
      total = masking.node->outputs[0];
    }
    return total;
  }

  void Replace(const AttentionMatch& match) {
    std::vector<TensorId> inputs(match.inputs.begin(), match.inputs.end());
    inputs.back() = CombineMasks(match);
    std::vector<int64_t> views;
    for (const auto& [view, numbers] : match.views) {
      views.push_back(static_cast<int64_t>(view.part));
      views.push_back(static_cast<int64_t>(view.kind));
      inputs.push_back(numbers != kNoTensor
                           ? numbers
                           : graph_.AddConstant({DataType::kInt64}, {view.numbers.size()},
                                                std::as_bytes(std::span(view.numbers))));
    }
    *match.last = MakeNode(*match.last, "ATTENTION", std::move(inputs), match.last->outputs,
                           {{"scale", match.scale},
                            {"keys_transposed", match.keys_transposed},
                            {"values_transposed", match.values_transposed},
                            {"views", std::move(views)}});
  }

  Graph& graph_;
  GraphIndex index_;
  std::vector<Node*> readers_;  // Of the tensors that have just one use.
};

}  // namespace

void FuseAttention(Graph& graph, const KernelChoice& /*choice*/) {
  AttentionFuser fuser(graph);
  for (Node& node : graph.nodes) fuser.FuseAt(node);
}

}  // namespace kernsmith
