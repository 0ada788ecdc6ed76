#include "kernsmith/matmul.h"

#include <cstddef>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "src/base/buffer.h"
#include "src/base/errors.h"
#include "src/configs/kernel_choice.h"
#include "src/generated/matmul.h"
#include "src/operators/base/scheduler.h"
#include "src/operators/matmul/plan.h"
#include "src/operators/matmul/selection.h"
#include "src/operators/matmul/validate.h"

namespace kernsmith {
namespace {

constexpr size_t kStackScratchBytes = size_t{16} << 10;
// Each thread packs one operand whole, so small shares gain less than elsewhere.
constexpr Cost kLeastCostPerThread = 10000;

Result<KernelChoice> ResolveMatMulChoice(const MatMulParams& params, const KernelOptions& options) {
  KERNSMITH_RETURN_IF_ERROR(ValidateMatMul(params));
  const KernelList families[] = {Shipped<MatmulKernel>()};
  KERNSMITH_ASSIGN_OR_RETURN(const KernelChoice choice, ResolveChoice(options, families));
  if (const auto* forced = KernelCast<MatmulKernel>(choice.forced)) {
    KERNSMITH_RETURN_IF_ERROR(CheckMatMulKernel(*forced, params));
  }
  return choice;
}

}  // namespace

struct MatMul::State {
  explicit State(Executor* executor) : scheduler(executor, kLeastCostPerThread) {}

  MatMulPlan plan;
  Scheduler scheduler;
};

MatMul::MatMul(std::unique_ptr<State> state) : state_(std::move(state)) {}
MatMul::MatMul(MatMul&&) noexcept = default;
MatMul& MatMul::operator=(MatMul&&) noexcept = default;
MatMul::~MatMul() = default;

Result<MatMul> MatMul::Create(const MatMulParams& params, const KernelOptions& options,
                              Executor* executor) {
  return GuardCall([&]() -> Result<MatMul> {
    KERNSMITH_ASSIGN_OR_RETURN(const KernelChoice choice, ResolveMatMulChoice(params, options));
    auto state = std::make_unique<State>(executor);
    KERNSMITH_RETURN_IF_ERROR(state->plan.Prepare(params, choice));
    KERNSMITH_RETURN_IF_ERROR(state->scheduler.Reserve(state->plan.scratch_bytes()));
    return MatMul(std::move(state));
  });
}

Result<std::vector<const char*>> MatMul::Algorithms(const MatMulParams& params,
                                                    const KernelOptions& options) {
  return GuardCall([&]() -> Result<std::vector<const char*>> {
    KERNSMITH_ASSIGN_OR_RETURN(KernelChoice choice, ResolveMatMulChoice(params, options));
    choice.forced = nullptr;
    const bool spares_minus_128 = ConstantSparesMinus128(params);
    const bool both_hold_minus_128 =
        !spares_minus_128 && params.constant_a != nullptr && params.constant_b != nullptr;
    const MatmulKernel* const best = SelectMatMul(params, choice, spares_minus_128).kernel;
    std::vector<const char*> names{best->info.name};
    for (const KernelInfo* info : Shipped<MatmulKernel>()) {
      const MatmulKernel* const kernel = KernelCast<MatmulKernel>(info);
      if (kernel != best && choice.Allows(*info) && CheckMatMulKernel(*kernel, params).ok() &&
          !(kernel->tile.sums_pairs_in_16_bits && both_hold_minus_128)) {
        names.push_back(info->name);
      }
    }
    return names;
  });
}

Status MatMul::RunOnce(const MatMulParams& params, const void* a, const void* b, void* c) {
  return GuardCall([&]() -> Status {
    // Packing a constant whole would gain nothing.
    MatMulParams once = params;
    if (params.constant_a != nullptr) a = std::exchange(once.constant_a, nullptr);
    if (params.constant_b != nullptr) b = std::exchange(once.constant_b, nullptr);

    MatMulPlan plan;
    KERNSMITH_RETURN_IF_ERROR(plan.Prepare(once, {.cpu = HostCpu()}));
    KERNSMITH_RETURN_IF_ERROR(plan.Check(a, b, c));
    if (plan.scratch_bytes() <= kStackScratchBytes) {
      alignas(kCacheLineBytes) std::byte scratch[kStackScratchBytes];
      plan.Run(a, b, c, scratch);
      return {};
    }
    KERNSMITH_ASSIGN_OR_RETURN(Buffer scratch, Buffer::Allocate(plan.scratch_bytes()));
    plan.Run(a, b, c, scratch.data());
    return {};
  });
}

const char* MatMul::kernel_name() const { return state_->plan.kernel().info.name; }

Status MatMul::Run(const void* a, const void* b, void* c) {
  const MatMulPlan& plan = state_->plan;
  // Integers do without it, which a small product notices.
  std::optional<DefaultFloatEnvironment> environment;
  if (plan.kernel().tile.input == DataType::kFloat32 ||
      plan.kernel().tile.input == DataType::kFloat16) {
    environment.emplace();
  }
  if (!plan.PlainlyAccepts(a, b, c)) [[unlikely]] {
    KERNSMITH_RETURN_IF_ERROR(GuardCall([&] { return plan.Check(a, b, c); }));
  }
  plan.Run(a, b, c, state_->scheduler);
  return {};
}

}  // namespace kernsmith
