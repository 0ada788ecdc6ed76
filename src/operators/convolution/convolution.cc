#include "kernsmith/convolution.h"

#include <tuple>
#include <utility>

#include "src/base/errors.h"
#include "src/operators/convolution/geometry.h"
#include "src/operators/convolution/plan.h"

namespace kernsmith {

struct Convolution::State {
  ConvolutionWeights weights;
  Scheduler scheduler;
  std::unique_ptr<const Step> step;
  ImageSize output_size;

  Status Plan(ImageSize input) {
    KERNSMITH_ASSIGN_OR_RETURN(auto planned, PlanConvolution(weights, input));
    KERNSMITH_RETURN_IF_ERROR(scheduler.Reserve(planned->scratch_bytes()));
    step = std::move(planned);
    output_size = ResolveGeometry(weights.params, input)->output;
    return {};
  }
};

Result<Convolution> Convolution::Create(const ConvolutionParams& params, ImageSize input,
                                        const KernelOptions& options, Executor* executor) {
  return GuardCall([&]() -> Result<Convolution> {
    KERNSMITH_ASSIGN_OR_RETURN(const KernelChoice choice, ResolveChoice(options, ShippedKernels()));
    KERNSMITH_ASSIGN_OR_RETURN(auto weights, PackConvolutionWeights(params, input, choice));
    auto state = std::make_unique<State>(State{std::move(weights), Scheduler(executor)});
    KERNSMITH_RETURN_IF_ERROR(state->Plan(input));
    if (choice.forced != nullptr && state->step->kernel() != choice.forced) {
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
  return GuardCall([&] { return state_->Plan(input); });
}

ImageSize Convolution::output_size() const { return state_->output_size; }

const char* Convolution::kernel_name() const {
  const KernelInfo* kernel = state_->step->kernel();
  return kernel == nullptr ? "none" : kernel->name;
}

void Convolution::Run(const void* input, void* output) {
  const DefaultFloatEnvironment environment;
  std::ignore = state_->step->Run({&input, &output, state_->scheduler});  // It takes every value.
}

}  // namespace kernsmith
