// Attention as a model spells it, and the strides that this comes to at given shapes.
//
//   scores        = scale * view(query) . view(keys)
//   masked scores = reshape(scores) + view(mask)
//   weights       = softmax(reshape(masked scores))
//   output        = view(reshape(weights) . view(values))
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "kernsmith/status.h"
#include "kernsmith/types.h"
#include "src/operators/attention/attention.h"

namespace kernsmith {

// The numbers of both enumerations are stored in graphs.
enum class AttentionPart {
  kQuery,
  kKeys,
  kValues,
  kMask,
  kOutput,
  kScores,
  kMaskedScores,
  kWeights
};

enum class ViewKind {
  kReshape,    // To these sizes, of which one may be -1.
  kTranspose,  // By this permutation.
  kBroadcast,  // To these sizes.
  kRepeat,     // An axis, and a number of copies.
};

struct AttentionView {
  AttentionPart part;
  ViewKind kind;
  std::vector<int64_t> numbers;
};

// After their views, the query is [..., queries, depth], the keys [..., depth, keys] and the values
// [..., keys, depth]. Both products broadcast their leading axes, and the mask broadcasts to the
// scores.
struct AttentionSpelling {
  std::array<Shape, 4> inputs;  // By AttentionProblem::Operand. None is empty.
  bool has_mask = false;
  bool keys_transposed = false;  // Their last two axes are the other way round.
  bool values_transposed = false;
  float scale = 1;
  std::vector<AttentionView> views;  // Each part's are in the order in which they apply.
};

struct ResolvedAttention {
  AttentionProblem problem;
  Shape output;
};

Result<ResolvedAttention> ResolveAttention(const AttentionSpelling& spelling);

}  // namespace kernsmith
