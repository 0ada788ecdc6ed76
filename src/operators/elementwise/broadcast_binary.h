// A binary operation on whole tensors, with broadcasting and threads.
#pragma once

#include <cstddef>

#include "kernsmith/binary.h"
#include "kernsmith/executor.h"
#include "kernsmith/status.h"
#include "src/configs/kernel_choice.h"
#include "src/operators/elementwise/loop_plan.h"
#include "src/operators/elementwise/prepared_binary.h"

namespace kernsmith {

// Immutable, so any number of threads may run it. Running allocates nothing.
class BroadcastBinary {
 public:
  static Result<BroadcastBinary> Create(BinaryOp op, const BinaryParams& params, const Shape& a,
                                        const Shape& b, const KernelChoice& choice);

  const Shape& output_shape() const { return output_shape_; }
  const KernelInfo& kernel() const { return operation_.kernel(); }

  // The output may be an input of the same size.
  void Run(const void* a, const void* b, void* output, Executor* executor) const;

 private:
  BroadcastBinary(const PreparedBinary& operation, Shape output_shape, LoopPlan plan);

  void RunBlocks(size_t begin, size_t end, const void* a, const void* b, void* output) const;

  PreparedBinary operation_;
  Shape output_shape_;
  LoopPlan plan_;
  size_t element_size_;
  size_t output_bytes_;
  unsigned operands_;  // The BinaryFlags of every block.
};

}  // namespace kernsmith
