// A plain product of matrices, with its kernels chosen and its constants packed.
#pragma once

#include <algorithm>
#include <cstddef>

#include "kernsmith/matmul.h"
#include "kernsmith/status.h"
#include "src/configs/kernel_choice.h"
#include "src/operators/base/scheduler.h"
#include "src/operators/gemm/driver.h"
#include "src/operators/matmul/selection.h"

namespace kernsmith {

// Whether a constant int8 operand is free of -128. `params` must be valid.
bool ConstantSparesMinus128(const MatMulParams& params);

// Immutable once prepared: threads may share it, each with its own scratch.
class MatMulPlan {
 public:
  // A part of C.
  struct Part {
    ItemRange rows;
    ItemRange columns;
    size_t packed_column = 0;  // Where this B begins in MatMulOptions::packed_b.
  };

  // Call once. Allocates only for constants.
  Status Prepare(const MatMulParams& params, const KernelChoice& choice,
                 const MatMulOptions& options = {});

  const MatmulKernel& kernel() const { return *selection_.kernel; }
  Cost cost() const;
  // For each thread, starting on a cache line. SIZE_MAX if that overflows.
  size_t scratch_bytes() const { return std::max(main_.scratch_bytes(), edge_.scratch_bytes()); }
  // Of the constants.
  size_t packed_bytes() const;

  // Refuses missing matrices, and values that a forced kernel cannot take.
  Status Check(const void* a, const void* b, const void* c) const;

  // True for most matrices that Check accepts, and quicker.
  bool PlainlyAccepts(const void* a, const void* b, const void* c) const {
    return a != nullptr && b != nullptr && c != nullptr && !scans_for_minus_128_;
  }

  // The matrices must be ones that Check accepts.
  void Run(const void* a, const void* b, void* c, std::byte* scratch) const {
    if (!is_plain_) return RunOther(a, b, c, scratch);
    main_.Run(Arguments(main_, a, b, c), scratch);
  }
  void Run(const void* a, const void* b, void* c, Scheduler& scheduler) const;

  // For the functions below, no size may be 0.

  // The product is shared out as slices of the longer of M and N, a tile each.
  size_t slices() const { return slices_; }
  Part PartOf(ItemRange slices) const;

  // `corner` is the part's first element of C. `next`, if given, will run after this, and its
  // constant B is prefetched meanwhile.
  void RunPart(const Part& part, const void* a, const void* b, void* corner, std::byte* scratch,
               const MatMulPlan* next = nullptr) const;

  // Only the first `rows` rows.
  void RunRows(size_t rows, const void* a, const void* b, void* c, std::byte* scratch,
               const MatMulPlan* next = nullptr) const {
    RunPart({{0, rows}, {0, params_.n}}, a, b, c, scratch, next);
  }

 private:
  GemmArgs Arguments(const GemmDriver& driver, const void* a, const void* b, void* c) const {
    GemmArgs args = driver.args();
    args.left = a;
    args.right = b;
    args.output = c;
    args.output_stride = output_stride_;
    return args;
  }
  void RunOther(const void* a, const void* b, void* c, std::byte* scratch) const;

  MatMulParams params_;  // Its constants only say that there were some.
  MatMulSelection selection_;
  bool scans_for_minus_128_ = false;
  bool is_plain_ = false;  // No size is 0, and there is no edge.
  bool slices_rows_ = true;
  size_t slices_ = 0;
  size_t slice_lines_ = 1;
  size_t output_size_ = 0;
  size_t output_stride_ = 0;
  size_t edge_offset_ = 0;  // In B, in bytes.
  GemmDriver main_;
  GemmDriver edge_;
};

}  // namespace kernsmith
