#include "kernsmith/convolution.h"

#include <utility>

#include "src/base/buffer.h"
#include "src/base/errors.h"
#include "src/base/load_balancer.h"
#include "src/base/sizes.h"
#include "src/generated/f32_dwconv.h"
#include "src/generated/f32_dwrows.h"
#include "src/generated/f32_gemm.h"
#include "src/generated/hybrid_gemm.h"
#include "src/generated/qs8_dwconv.h"
#include "src/generated/qs8_dwrows.h"
#include "src/generated/qs8_gemm.h"
#include "src/operators/convolution/layer.h"

namespace kernsmith {

struct Convolution::State {
  ConvolutionLayer layer;
  Executor* executor;
  Buffer scratch;
  size_t scratch_stride;
  LoadBalancer threads{executor};

  static Result<std::unique_ptr<State>> Create(Result<ConvolutionLayer> layer, Executor* executor) {
    if (!layer.ok()) return layer.status();
    const size_t stride = RoundUp(layer->scratch_bytes(), kCacheLineBytes);
    KERNSMITH_ASSIGN_OR_RETURN(
        Buffer scratch, Buffer::Allocate(SaturatingProduct({stride, WorkerCount(executor)})));
    return std::make_unique<State>(State{*std::move(layer), executor, std::move(scratch), stride});
  }
};

Result<Convolution> Convolution::Create(const ConvolutionParams& params, ImageSize input,
                                        const KernelOptions& options, Executor* executor) {
  return CatchOutOfMemory([&]() -> Result<Convolution> {
    const KernelList families[] = {
        ShippedQs8GemmKernels(),   ShippedF32GemmKernels(),   ShippedHybridGemmKernels(),
        ShippedQs8DwrowsKernels(), ShippedF32DwrowsKernels(), ShippedQs8DwconvKernels(),
        ShippedF32DwconvKernels(),
    };
    KERNSMITH_ASSIGN_OR_RETURN(const KernelChoice choice, ResolveChoice(options, families));
    KERNSMITH_ASSIGN_OR_RETURN(
        auto state, State::Create(ConvolutionLayer::Create(params, input, choice), executor));
    if (choice.forced != nullptr && state->layer.kernel() != choice.forced) {
      return InvalidArgument("kernel ", choice.forced->name,
                             " does not suit this convolution's types or window");
    }
    return Convolution(std::move(state));
  });
}

Convolution::Convolution(std::unique_ptr<State> state) : state_(std::move(state)) {}
Convolution::Convolution(Convolution&&) noexcept = default;
Convolution& Convolution::operator=(Convolution&&) noexcept = default;
Convolution::~Convolution() = default;

Status Convolution::Resize(ImageSize input) {
  return CatchOutOfMemory([&]() -> Status {
    KERNSMITH_ASSIGN_OR_RETURN(state_,
                               State::Create(state_->layer.Resized(input), state_->executor));
    return {};
  });
}

ImageSize Convolution::output_size() const { return state_->layer.output_size(); }

const char* Convolution::kernel_name() const { return state_->layer.kernel()->name; }

void Convolution::Run(const void* input, void* output) {
  state_->layer.Run(input, output, state_->scratch.data(), state_->scratch_stride, state_->threads);
}

}  // namespace kernsmith
