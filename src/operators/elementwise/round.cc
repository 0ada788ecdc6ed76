#include "kernsmith/round.h"

#include "src/base/float_environment.h"
#include "src/configs/select.h"
#include "src/generated/f32_round.h"
#include "src/operators/elementwise/kernel_functions.h"

namespace kernsmith {
namespace {

const F32RoundKernel& Select(Rounding rounding, const KernelChoice& choice) {
  return *SelectKernel<F32RoundKernel>(
      choice, [&](const F32RoundKernel& kernel) { return kernel.rounding == rounding; });
}

}  // namespace

ElementFunction FunctionOf(Rounding rounding, const KernelChoice& choice) {
  const F32RoundKernel& kernel = Select(rounding, choice);
  const auto run = [function = kernel.run](size_t count, const void* const* arguments, unsigned,
                                           void* output) {
    function(count, static_cast<const float*>(arguments[0]), static_cast<float*>(output));
  };
  return {run, 0.05, &kernel.info};
}

void Round(Rounding rounding, size_t count, const float* input, float* output) {
  using enum Rounding;
  static const F32RoundKernel* const kKernels[] = {
      &Select(kNearestEven, {HostCpu()}), &Select(kDown, {HostCpu()}), &Select(kUp, {HostCpu()}),
      &Select(kTowardZero, {HostCpu()})};
  const DefaultFloatEnvironment environment;
  kKernels[static_cast<size_t>(rounding)]->run(count, input, output);
}

}  // namespace kernsmith
