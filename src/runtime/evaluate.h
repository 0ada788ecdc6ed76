// Running a node ahead of time, because its inputs are already known.
#pragma once

#include <cstddef>
#include <vector>

#include "src/base/buffer.h"
#include "src/configs/kernel_choice.h"
#include "src/runtime/graph.h"

namespace kernsmith {

// Whether every input whose values the node reads has them, and the node has no effects.
bool CanEvaluate(const std::vector<Tensor>& tensors, const Node& node);

// Whether its outputs, whose shapes are set, are so short that computing them always pays.
bool IsShort(const std::vector<Tensor>& tensors, const Node& node);

// A small file must not make loading or planning take hours.
class Evaluator {
 public:
  Evaluator(const KernelChoice& choice, size_t max_bytes);

  // The node is packed and its shapes are set. Points its outputs into the buffers that it returns.
  Result<std::vector<Buffer>> Evaluate(std::vector<Tensor>& tensors, const Node& node);

 private:
  KernelChoice choice_;
  size_t max_bytes_;
  size_t bytes_ = 0;
  double operations_ = 0;
};

}  // namespace kernsmith
