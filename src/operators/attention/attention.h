// softmax(scale * Q . K + mask) . V in float32, without the matrix of scores.
#pragma once

#include <cstddef>
#include <vector>

#include "src/configs/kernel_choice.h"
#include "src/kernels/attention/f32_attention.h"
#include "src/operators/base/loop_nest.h"
#include "src/operators/base/step.h"

namespace kernsmith {

// Everything is given by strides, in elements. So heads, groups of heads that share their keys,
// broadcast masks and transposed tensors are all the same to it.
struct AttentionProblem {
  // The step's inputs, in order, and its output.
  enum Operand { kQuery, kKeys, kValues, kMask, kOutput, kOperands };

  // Every axis along which queries lie: batches, heads and positions, in any order.
  std::vector<Loop<kOperands>> axes;
  // Between the elements of one query, and of one output. Anything but 1 costs a copy.
  size_t query_stride = 1;
  size_t output_stride = 1;
  size_t key_count = 0;
  AttentionOperand keys = {};  // With no data.
  AttentionOperand values = {};
  float scale = 1;
  size_t mask_rows = 0;  // 0 for no mask. It is additive, and a dense matrix of key_count columns.
};

// There is at least one key, and no depth is 0.
StepResult PlanAttention(const AttentionProblem& problem, const KernelChoice& choice);

}  // namespace kernsmith
