#include "kernsmith/matmul.h"

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "src/base/buffer.h"
#include "src/base/errors.h"
#include "src/base/parallel.h"
#include "src/configs/kernel_choice.h"
#include "src/generated/matmul.h"
#include "src/operators/matmul/plan.h"
#include "src/operators/matmul/selection.h"
#include "src/operators/matmul/validate.h"

namespace kernsmith {
namespace {

constexpr size_t kStackScratchBytes = size_t{16} << 10;

Result<KernelChoice> ResolveMatMulChoice(const MatMulParams& params, const KernelOptions& options) {
  KERNSMITH_RETURN_IF_ERROR(ValidateMatMul(params));
  const KernelList families[] = {ShippedMatmulKernels()};
  KERNSMITH_ASSIGN_OR_RETURN(const KernelChoice choice, ResolveChoice(options, families));
  if (const auto* forced = KernelCast<MatMulKernel>(choice.forced)) {
    KERNSMITH_RETURN_IF_ERROR(CheckMatMulKernel(*forced, params));
  }
  return choice;
}

}  // namespace

struct MatMul::State {
  MatMulPlan plan;
  Buffer scratch;
  Executor* executor = nullptr;
};

MatMul::MatMul(std::unique_ptr<State> state) : state_(std::move(state)) {}
MatMul::MatMul(MatMul&&) noexcept = default;
MatMul& MatMul::operator=(MatMul&&) noexcept = default;
MatMul::~MatMul() = default;

Result<MatMul> MatMul::Create(const MatMulParams& params, const KernelOptions& options,
                              Executor* executor) {
  return CatchOutOfMemory([&]() -> Result<MatMul> {
    KERNSMITH_ASSIGN_OR_RETURN(const KernelChoice choice, ResolveMatMulChoice(params, options));
    auto state = std::make_unique<State>();
    state->executor = executor;
    KERNSMITH_RETURN_IF_ERROR(state->plan.Prepare(params, choice, WorkerCount(executor)));
    KERNSMITH_ASSIGN_OR_RETURN(state->scratch, Buffer::Allocate(state->plan.scratch_bytes()));
    return MatMul(std::move(state));
  });
}

Result<std::vector<const char*>> MatMul::Algorithms(const MatMulParams& params,
                                                    const KernelOptions& options) {
  return CatchOutOfMemory([&]() -> Result<std::vector<const char*>> {
    KERNSMITH_ASSIGN_OR_RETURN(KernelChoice choice, ResolveMatMulChoice(params, options));
    choice.forced = nullptr;
    const bool spares_minus_128 = ConstantSparesMinus128(params);
    const bool both_hold_minus_128 =
        !spares_minus_128 && params.constant_a != nullptr && params.constant_b != nullptr;
    const MatMulKernel* const best = SelectMatMul(params, choice, spares_minus_128).kernel;
    std::vector<const char*> names{best->info.name};
    for (const KernelInfo* info : ShippedMatmulKernels()) {
      const MatMulKernel* const kernel = KernelCast<MatMulKernel>(info);
      if (kernel != best && choice.Allows(*info) && CheckMatMulKernel(*kernel, params).ok() &&
          !(kernel->sums_pairs_in_16_bits && both_hold_minus_128)) {
        names.push_back(info->name);
      }
    }
    return names;
  });
}

Status MatMul::RunOnce(const MatMulParams& params, const void* a, const void* b, void* c) {
  return CatchOutOfMemory([&]() -> Status {
    // Packing a constant whole would gain nothing.
    MatMulParams once = params;
    if (params.constant_a != nullptr) a = std::exchange(once.constant_a, nullptr);
    if (params.constant_b != nullptr) b = std::exchange(once.constant_b, nullptr);

    MatMulPlan plan;
    KERNSMITH_RETURN_IF_ERROR(plan.Prepare(once, {.cpu = HostCpu()}));
    KERNSMITH_RETURN_IF_ERROR(plan.Check(a, b, c));
    if (plan.scratch_bytes() <= kStackScratchBytes) {
      alignas(kCacheLineBytes) std::byte scratch[kStackScratchBytes];
      plan.Run(a, b, c, scratch, nullptr);
      return {};
    }
    KERNSMITH_ASSIGN_OR_RETURN(Buffer scratch, Buffer::Allocate(plan.scratch_bytes()));
    plan.Run(a, b, c, scratch.data(), nullptr);
    return {};
  });
}

const char* MatMul::kernel_name() const { return state_->plan.kernel().info.name; }

Status MatMul::Run(const void* a, const void* b, void* c) {
  const MatMulPlan& plan = state_->plan;
  if (!plan.PlainlyAccepts(a, b, c)) [[unlikely]] {
    KERNSMITH_RETURN_IF_ERROR(CatchOutOfMemory([&] { return plan.Check(a, b, c); }));
  }
  plan.Run(a, b, c, state_->scratch.data(), state_->executor);
  return {};
}

}  // namespace kernsmith
