#include <cstdint>
#include <utility>
#include <vector>

#include "kernsmith/lowbit.h"
#include "src/base/errors.h"
#include "src/generated/lowbit_gemm.h"
#include "src/operators/lowbit/product.h"

namespace kernsmith {
namespace {

// Without the arrays.
Result<LowbitWeights> WeightsOf(const LowbitFormat& format) {
  const LowbitWeights weights = {
      .type = format.type, .columns = format.n, .depth = format.k, .block = format.block};
  KERNSMITH_RETURN_IF_ERROR(CheckLowbitSizes(weights));
  return weights;
}

size_t ScaleCount(const LowbitFormat& format) {
  return format.n * (format.block == 0 ? 1 : format.k / format.block);
}

}  // namespace

struct LowbitMatMul::State {
  LowbitProduct product;
  Scheduler scheduler;
  std::vector<float> bias;
};

Result<LowbitMatMul> LowbitMatMul::Create(const LowbitFormat& format, const void* codes,
                                          const float* scales, const float* bias,
                                          const KernelOptions& options, Executor* executor) {
  return GuardCall([&]() -> Result<LowbitMatMul> {
    const KernelList families[] = {Shipped<LowbitGemmKernel>()};
    KERNSMITH_ASSIGN_OR_RETURN(const KernelChoice choice, ResolveChoice(options, families));
    KERNSMITH_ASSIGN_OR_RETURN(LowbitWeights weights, WeightsOf(format));
    if (scales == nullptr) return InvalidArgument("the scales are missing");
    weights.codes = codes;
    weights.scales = {scales, ScaleCount(format)};
    KERNSMITH_ASSIGN_OR_RETURN(LowbitProduct product, LowbitProduct::Pack(weights, choice));
    if (choice.forced != nullptr && &product.kernel(1).info != choice.forced) {
      return InvalidArgument("kernel ", choice.forced->name, " does not suit these weights");
    }
    auto state = std::make_unique<State>(State{std::move(product), Scheduler(executor)});
    KERNSMITH_RETURN_IF_ERROR(state->scheduler.Reserve(state->product.scratch_bytes(SIZE_MAX)));
    if (bias != nullptr) state->bias.assign(bias, bias + format.n);
    return LowbitMatMul(std::move(state));
  });
}

Result<LowbitMatMul> LowbitMatMul::Quantize(const LowbitFormat& format, const float* weights,
                                            const float* bias, const KernelOptions& options,
                                            Executor* executor) {
  return GuardCall([&]() -> Result<LowbitMatMul> {
    KERNSMITH_RETURN_IF_ERROR(WeightsOf(format).status());
    KERNSMITH_ASSIGN_OR_RETURN(Buffer codes,
                               Buffer::Allocate(ByteSize(format.type, format.n * format.k)));
    KERNSMITH_ASSIGN_OR_RETURN(Buffer scales, Buffer::Allocate(ScaleCount(format) * sizeof(float)));
    KERNSMITH_RETURN_IF_ERROR(QuantizeWeights(format, weights, codes.data(), scales.data<float>()));
    return Create(format, codes.data(), scales.data<float>(), bias, options, executor);
  });
}

LowbitMatMul::LowbitMatMul(std::unique_ptr<State> state) : state_(std::move(state)) {}
LowbitMatMul::LowbitMatMul(LowbitMatMul&&) noexcept = default;
LowbitMatMul& LowbitMatMul::operator=(LowbitMatMul&&) noexcept = default;
LowbitMatMul::~LowbitMatMul() = default;

const char* LowbitMatMul::kernel_name(size_t m) const {
  return state_->product.kernel(m).info.name;
}

size_t LowbitMatMul::packed_bytes() const { return state_->product.packed_bytes(); }

Status LowbitMatMul::Run(size_t m, const float* a, float* c) {
  if (m != 0 && (a == nullptr || c == nullptr)) return InvalidArgument("a matrix is null");
  const DefaultFloatEnvironment environment;
  const LowbitProduct& product = state_->product;
  product.Multiply({.rows = m,
                    .input = a,
                    .input_stride = product.depth(),
                    .output = c,
                    .output_stride = product.columns(),
                    .addend = state_->bias.empty() ? nullptr : state_->bias.data()},
                   state_->scheduler);
  return {};
}

}  // namespace kernsmith
