// A matrix product with its kernels chosen and its constants packed.
#pragma once

#include <cstddef>

#include "kernsmith/executor.h"
#include "kernsmith/matmul.h"
#include "kernsmith/status.h"
#include "src/configs/kernel_choice.h"
#include "src/operators/matmul/blocked_product.h"
#include "src/operators/matmul/selection.h"

namespace kernsmith {

// Whether a constant int8 operand is free of -128. `params` must be valid.
bool ConstantSparesMinus128(const MatMulParams& params);

// Immutable once prepared: threads may share it, each with its own scratch.
class MatMulPlan {
 public:
  // Call once. Plans for up to `workers` threads, and allocates only for constants.
  Status Prepare(const MatMulParams& params, const KernelChoice& choice, size_t workers = 1);

  const MatMulKernel& kernel() const { return *selection_.kernel; }
  size_t tasks() const { return tasks_; }
  // How many threads the work would keep busy, `times` over.
  float WorthwhileTasks(size_t times = 1) const;
  // For Run, starting on a cache line. SIZE_MAX if that overflows.
  size_t scratch_bytes() const { return scratch_bytes_; }

  // Refuses missing matrices, and values that a forced kernel cannot take.
  Status Check(const void* a, const void* b, const void* c) const;

  // True for most matrices that Check accepts, and quicker.
  bool PlainlyAccepts(const void* a, const void* b, const void* c) const {
    return a != nullptr && b != nullptr && c != nullptr && !scans_for_minus_128_;
  }

  // The matrices must be ones that Check accepts.
  void Run(const void* a, const void* b, void* c, std::byte* scratch, Executor* executor) const {
    if (tasks_ != 1) return RunTasks(a, b, c, scratch, executor);
    main_.RunWhole(a, b, c, scratch);
    if (selection_.edge != nullptr) edge_.RunWhole(a, b, c, scratch);
  }

  // The same for only the first `rows` rows, on the calling thread. No size may be 0.
  void RunRows(size_t rows, const void* a, const void* b, void* c, std::byte* scratch) const;

 private:
  void RunTasks(const void* a, const void* b, void* c, std::byte* scratch,
                Executor* executor) const;
  void RunTask(size_t task, const void* a, const void* b, void* c, std::byte* scratch) const;
  void ZeroOutput(void* c) const;

  MatMulParams params_;  // Its constants only say that there were some.
  MatMulSelection selection_;
  bool scans_for_minus_128_ = false;
  size_t tasks_ = 0;  // None if any size is 0.
  bool splits_rows_ = true;
  size_t task_lines_ = 0;
  size_t task_scratch_bytes_ = 0;
  size_t scratch_bytes_ = 0;
  BlockedProduct main_;
  BlockedProduct edge_;
};

}  // namespace kernsmith
