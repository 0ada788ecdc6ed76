#include "src/operators/convolution/fit_sums.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <optional>
#include <vector>

#include "src/operators/convolution/filter.h"

// A converter gives a nearly dead channel a tiny scale, and then clips its bias to int32. Such a
// layer is otherwise ordinary, and should stay on the fast kernels.

namespace kernsmith {
namespace {

enum class Remedy {
  kNone,
  kDropWeights,  // The bias saturates the output whatever the input is.
  kHalve,        // Half the weights and bias at twice the scale, which loses the weights' last bit.
};

// In codes. Rounding the result adds a half.
constexpr double kLargestError = 0.45;

bool FitsInt32(int64_t bias, SumRange products) {
  return bias + products.min >= INT32_MIN && bias + products.max <= INT32_MAX;
}

std::optional<Remedy> FindRemedy(const ConvolutionProblem& problem, size_t channel) {
  const int64_t bias = static_cast<const int32_t*>(problem.bias)[channel];
  const auto depth = static_cast<int64_t>(problem.depth());
  // Most channels pass without a look at their weights.
  if (std::abs(bias) + depth * UINT8_MAX * UINT8_MAX <= INT32_MAX) return Remedy::kNone;
  const SumRange products = RangeOfProducts(problem, channel);
  if (FitsInt32(bias, products)) return Remedy::kNone;

  const double scale = problem.scales[channel].precise;
  const auto in_codes = [scale](int64_t sum) { return static_cast<double>(sum) * scale; };
  if (in_codes(bias + products.min) > UINT8_MAX || in_codes(bias + products.max) < -UINT8_MAX) {
    return Remedy::kDropWeights;
  }
  if (FitsInt32(bias / 2, {products.min / 2, products.max / 2}) &&
      in_codes(depth * UINT8_MAX + 1) <= kLargestError) {
    return Remedy::kHalve;
  }
  return std::nullopt;
}

void Apply(Remedy remedy, size_t channel, OwnedProblem& owned) {
  const int32_t zero_point = owned.problem.weight_zero_point;
  const FilterView filter = FilterOf(owned.problem, channel);
  for (size_t i = 0; i < filter.count; ++i) {
    int8_t& code = owned.codes[filter.first + i * filter.step];
    code =
        static_cast<int8_t>(zero_point + (remedy == Remedy::kHalve ? (code - zero_point) / 2 : 0));
  }
  if (remedy != Remedy::kHalve) return;
  owned.bias[channel] /= 2;
  owned.scales[channel].single *= 2;
  owned.scales[channel].precise *= 2;
}

}  // namespace

void FitSumsInInt32(OwnedProblem& owned) {
  ConvolutionProblem& problem = owned.problem;
  std::vector<std::pair<size_t, Remedy>> remedies;
  for (size_t channel = 0; channel < problem.output_channels; ++channel) {
    const std::optional<Remedy> remedy = FindRemedy(problem, channel);
    if (!remedy) {
      problem.needs_plain_sums = true;
      return;
    }
    if (remedy != Remedy::kNone) remedies.emplace_back(channel, *remedy);
  }
  if (remedies.empty()) return;

  const auto* codes = static_cast<const int8_t*>(problem.weights);
  const auto* bias = static_cast<const int32_t*>(problem.bias);
  owned.codes = std::vector(codes, codes + problem.weight_count());
  owned.bias = std::vector(bias, bias + problem.output_channels);
  problem.weights = owned.codes.data();
  problem.bias = owned.bias.data();
  for (const auto& [channel, remedy] : remedies) Apply(remedy, channel, owned);
}

}  // namespace kernsmith
