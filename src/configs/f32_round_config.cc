#include "src/configs/f32_round_config.h"

#include "src/generated/f32_round.h"

namespace kernsmith {
namespace {

template <Rounding kRounding>
const F32RoundKernel& HostKernel() {
  static const F32RoundKernel& kernel = SelectF32RoundKernel(kRounding, {.cpu = HostCpu()});
  return kernel;
}

}  // namespace

const F32RoundKernel& SelectF32RoundKernel(Rounding rounding, const KernelChoice& choice) {
  // Never null: the generator insists on a scalar variant of each rounding.
  return *SelectKernel<F32RoundKernel>(
      ShippedF32RoundKernels(), choice,
      [rounding](const F32RoundKernel& kernel) { return kernel.rounding == rounding; });
}

const F32RoundKernel& F32RoundConfig(Rounding rounding) {
  switch (rounding) {
    case Rounding::kDown:
      return HostKernel<Rounding::kDown>();
    case Rounding::kUp:
      return HostKernel<Rounding::kUp>();
    case Rounding::kTowardZero:
      return HostKernel<Rounding::kTowardZero>();
    case Rounding::kNearestEven:
      break;
  }
  return HostKernel<Rounding::kNearestEven>();
}

}  // namespace kernsmith
