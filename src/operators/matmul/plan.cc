#include "src/operators/matmul/plan.h"

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "src/base/errors.h"
#include "src/base/parallel.h"
#include "src/base/sizes.h"
#include "src/kernels/matmul/operand.h"
#include "src/kernels/matmul/pack.h"
#include "src/operators/matmul/validate.h"

namespace kernsmith {
namespace {

// About ten microseconds: less is not worth another thread.
constexpr float kLeastTaskCost = 70000;

bool SparesMinus128(const MatMulParams& params, Side side, const void* matrix) {
  const size_t lines = side == Side::kLeft ? params.m : params.n;
  return matrix != nullptr && !HoldsMinus128(CallerLayout(params, side), matrix, lines, params.k);
}

Status Minus128Error(const MatMulKernel& kernel) {
  return InvalidArgument(kernel.info.name,
                         " sums pairs of products in 16 bits, so it cannot take "
                         "-128 in both A and B");
}

}  // namespace

bool ConstantSparesMinus128(const MatMulParams& params) {
  return params.type == MatMulType::kS8S32 &&
         (SparesMinus128(params, Side::kLeft, params.constant_a) ||
          SparesMinus128(params, Side::kRight, params.constant_b));
}

Status MatMulPlan::Prepare(const MatMulParams& params, const KernelChoice& choice, size_t workers) {
  KERNSMITH_RETURN_IF_ERROR(ValidateMatMul(params));
  params_ = params;
  const bool spares_minus_128 = ConstantSparesMinus128(params);
  selection_ = SelectMatMul(params, choice, spares_minus_128);
  if (params.m == 0 || params.n == 0 || params.k == 0) return {};

  scans_for_minus_128_ = kernel().sums_pairs_in_16_bits && !spares_minus_128;
  if (scans_for_minus_128_ && params.constant_a != nullptr && params.constant_b != nullptr) {
    return Minus128Error(kernel());
  }
  const size_t columns = params.n - selection_.edge_columns;
  KERNSMITH_RETURN_IF_ERROR(main_.Prepare(kernel(), params, {0, columns}, choice.cpu));
  if (selection_.edge != nullptr) {
    KERNSMITH_RETURN_IF_ERROR(
        edge_.Prepare(*selection_.edge, params, {columns, params.n}, choice.cpu));
  }

  // Every task packs the whole of the operand that is not split, so split the larger.
  splits_rows_ = params.m >= columns;
  const size_t lines = splits_rows_ ? params.m : columns;
  const auto wanted =
      static_cast<size_t>(std::clamp(WorthwhileTasks(), 1.0f, static_cast<float>(workers)));
  task_lines_ =
      RoundUp(DivideRoundUp(lines, wanted), splits_rows_ ? kernel().rows : kernel().columns);
  tasks_ = DivideRoundUp(lines, task_lines_);
  task_scratch_bytes_ = std::max(main_.scratch_bytes(), edge_.scratch_bytes());
  scratch_bytes_ = SaturatingProduct({task_scratch_bytes_, tasks_});
  return {};
}

float MatMulPlan::WorthwhileTasks(size_t times) const {
  return selection_.cost * static_cast<float>(times) / kLeastTaskCost;
}

Status MatMulPlan::Check(const void* a, const void* b, const void* c) const {
  if (params_.m == 0 || params_.n == 0) return {};
  if (c == nullptr) return InvalidArgument("C is null");
  if (params_.k == 0) return {};
  const bool has_a = params_.constant_a != nullptr;
  const bool has_b = params_.constant_b != nullptr;
  if (a == nullptr && !has_a) return InvalidArgument("A is null");
  if (b == nullptr && !has_b) return InvalidArgument("B is null");
  if (scans_for_minus_128_ && (has_a || !SparesMinus128(params_, Side::kLeft, a)) &&
      (has_b || !SparesMinus128(params_, Side::kRight, b))) {
    return Minus128Error(kernel());
  }
  return {};
}

void MatMulPlan::ZeroOutput(void* c) const {
  const size_t size = ElementSize(ProductType(params_.type));
  const size_t stride = params_.c_stride != 0 ? params_.c_stride : params_.n;
  for (size_t row = 0; row < params_.m; ++row) {
    std::memset(static_cast<std::byte*>(c) + row * stride * size, 0, params_.n * size);
  }
}

inline void MatMulPlan::RunTask(size_t task, const void* a, const void* b, void* c,
                                std::byte* scratch) const {
  LineRange rows{0, params_.m};
  LineRange columns{0, params_.n - selection_.edge_columns};
  LineRange& split = splits_rows_ ? rows : columns;
  split = {task * task_lines_, std::min(split.end, (task + 1) * task_lines_)};
  main_.Run(a, b, c, rows, columns, scratch);
  if (selection_.edge != nullptr && (splits_rows_ || task + 1 == tasks_)) {
    // A kernel for few columns reads plain rows, so it can begin on any.
    edge_.Run(a, b, c, rows, {0, selection_.edge_columns}, scratch);
  }
}

void MatMulPlan::RunRows(size_t rows, const void* a, const void* b, void* c,
                         std::byte* scratch) const {
  if (rows == params_.m) return Run(a, b, c, scratch, nullptr);
  main_.Run(a, b, c, {0, rows}, {0, params_.n - selection_.edge_columns}, scratch);
  if (selection_.edge != nullptr)
    edge_.Run(a, b, c, {0, rows}, {0, selection_.edge_columns}, scratch);
}

void MatMulPlan::RunTasks(const void* a, const void* b, void* c, std::byte* scratch,
                          Executor* executor) const {
  if (params_.m == 0 || params_.n == 0) return;
  if (params_.k == 0) return ZeroOutput(c);
  ParallelFor(executor, tasks_, [&](size_t task, size_t worker) {
    RunTask(task, a, b, c, scratch + worker * task_scratch_bytes_);
  });
}

}  // namespace kernsmith
