// Changes to a checked graph, before it is packed.
//
// A rewrite may read short constants, whose values are there, and the typical shapes; but inputs
// can be resized, so what it makes must be right, or fail, at every size. It adds nodes with
// MakeNode, and keeps them in an order in which they can run. Afterwards nodes that nothing reads
// are dropped, and the rest are checked again. To add one, declare it here and list it in
// rewrites.cc.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "src/configs/kernel_choice.h"
#include "src/runtime/graph.h"

namespace kernsmith {

// With `keep_nodes`, only those that results depend on, and recoding.
void RewriteGraph(Graph& graph, const KernelChoice& choice, bool keep_nodes);

using Rewrite = void(Graph& graph, const KernelChoice& choice);

// Outside `tflite` mode, an operator that moves codes to a tensor of another scale is followed by a
// QUANTIZE.
Rewrite RequantizeMovedCodes;

// Replaces float32 operators that together compute SiLU, GELU or hard swish by one.
Rewrite RecogniseActivations;

// Makes a dilated convolution of one that SPACE_TO_BATCH_ND and BATCH_TO_SPACE_ND wrap.
Rewrite FoldDilations;

// Removes a TRANSPOSE and its inverse from around elementwise operators and PAD, which is how
// models from PyTorch go from one convolution to the next.
Rewrite CancelTransposes;

// Folds PAD into the convolution after it, and RELU and RELU6 into the operator before them.
Rewrite FoldNeighbours;

// Folds a TRANSPOSE before or after a BATCH_MATMUL into the product's strides. It runs after the
// rewrites that look for such products.
Rewrite FoldTransposesIntoProducts;

// Each replaces the float operators that compute it, however they are spelt, by one of our own.
Rewrite FuseNorms;
Rewrite FuseRotaryEmbedding;
Rewrite FuseAttention;

// Stores the 8-bit tensors that products read as the type that their kernels want, so that no
// kernel flips signs. The graph's inputs and outputs keep their types.
Rewrite RecodeActivations;

// A TRANSPOSE's permutation, if it is constant and the node changes no code. Otherwise nothing.
std::vector<int64_t> PermutationOf(Graph& graph, const Node& transpose);

// Who writes and who reads each tensor, as the graph was when this was made.
class GraphIndex {
 public:
  explicit GraphIndex(Graph& graph);

  // Null unless a node writes it.
  Node* Producer(TensorId id) const { return id < producers_.size() ? producers_[id] : nullptr; }
  // Null unless a node of this operator writes it, and it has just one use.
  Node* SoleProducer(TensorId id, std::string_view op) const;
  uint32_t Uses(TensorId id) const { return uses_[id]; }

 private:
  std::vector<Node*> producers_;
  std::vector<uint32_t> uses_;
};

}  // namespace kernsmith
