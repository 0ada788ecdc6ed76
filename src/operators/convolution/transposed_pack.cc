#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

#include "src/base/errors.h"
#include "src/base/sizes.h"
#include "src/operators/convolution/plan.h"
#include "src/operators/convolution/problem.h"
#include "src/operators/convolution/transposed.h"

namespace kernsmith {
namespace {

struct PhaseSet {
  ItemRange phases;
  size_t taps;
  size_t stride;

  // A convolution meets the taps in the opposite order.
  size_t SourceTap(size_t phase, size_t tap) const { return phase + (taps - 1 - tap) * stride; }
  // With the padding that gives every output which some input reaches.
  WindowAxis Window() const {
    return {.size = taps, .pad_before = taps - 1, .pad_after = taps - 1};
  }
};

std::vector<PhaseSet> PhaseSets(const WindowAxis& axis) {
  const size_t taps = axis.size / axis.stride, longer = axis.size % axis.stride;
  std::vector<PhaseSet> sets;
  if (longer != 0) sets.push_back({{0, longer}, taps + 1, axis.stride});
  if (taps != 0) sets.push_back({{longer, axis.stride}, taps, axis.stride});
  return sets;
}

template <class T>
std::vector<T> Repeated(const T* values, size_t count, size_t times) {
  std::vector<T> repeated;
  repeated.reserve(count * times);
  for (size_t i = 0; i < times; ++i) repeated.insert(repeated.end(), values, values + count);
  return repeated;
}

std::vector<std::byte> GatherTaps(const ConvolutionParams& params, const PhaseSet& rows,
                                  const PhaseSet& columns) {
  const size_t tap_bytes = params.input_channels * ElementSize(params.weight_type);
  const size_t phases = rows.phases.size() * columns.phases.size();
  std::vector<std::byte> gathered(phases * params.output_channels * rows.taps * columns.taps *
                                  tap_bytes);
  std::byte* target = gathered.data();
  for (size_t phase = 0; phase < phases; ++phase) {
    const size_t row_phase = rows.phases.begin + phase / columns.phases.size();
    const size_t column_phase = columns.phases.begin + phase % columns.phases.size();
    for (size_t channel = 0; channel < params.output_channels; ++channel) {
      for (size_t tap = 0; tap < rows.taps * columns.taps; ++tap, target += tap_bytes) {
        const size_t y = rows.SourceTap(row_phase, tap / columns.taps);
        const size_t x = columns.SourceTap(column_phase, tap % columns.taps);
        const size_t source = (channel * params.height.size + y) * params.width.size + x;
        std::memcpy(target, static_cast<const std::byte*>(params.weights) + source * tap_bytes,
                    tap_bytes);
      }
    }
  }
  return gathered;
}

Result<ConvolutionWeights> PackPart(const ConvolutionParams& whole, const PhaseSet& rows,
                                    const PhaseSet& columns, ImageSize typical,
                                    const KernelChoice& choice) {
  const size_t phases = rows.phases.size() * columns.phases.size();
  ConvolutionParams part = whole;
  part.output_channels *= phases;
  part.height = rows.Window();
  part.width = columns.Window();
  part.padding = Padding::kValid;
  const std::vector<std::byte> taps = GatherTaps(whole, rows, columns);
  part.weights = taps.data();
  std::vector<float> scales;
  if (whole.weight_scales.size() > 1) {
    part.weight_scales = scales =
        Repeated(whole.weight_scales.data(), whole.weight_scales.size(), phases);
  }
  std::vector<std::byte> bias;
  if (whole.bias != nullptr) {
    bias = Repeated(static_cast<const std::byte*>(whole.bias),
                    whole.output_channels * ElementSize(BiasType(whole)), phases);
    part.bias = bias.data();
  }
  return PackConvolutionWeights(part, typical, choice);
}

// The bias as the epilogue leaves it: a layer with weights of 0 is run on one pixel.
Result<std::vector<std::byte>> Background(ConvolutionParams params, const KernelChoice& choice) {
  const std::vector<uint8_t> zeros(params.output_channels * ElementSize(params.weight_type),
                                   static_cast<uint8_t>(params.weight_zero_point));
  params.input_channels = 1;
  params.height = params.width = {};
  params.weights = zeros.data();
  KERNSMITH_ASSIGN_OR_RETURN(const ConvolutionWeights weights,
                             PackConvolutionWeights(params, {}, choice));
  KERNSMITH_ASSIGN_OR_RETURN(const auto step, PlanConvolution(weights, {}));
  Scheduler scheduler(nullptr);
  KERNSMITH_RETURN_IF_ERROR(scheduler.Reserve(step->scratch_bytes()));
  const float zero = 0;
  std::vector<std::byte> pixel(params.output_channels * ElementSize(params.output.type));
  const void* input = &zero;
  void* output = pixel.data();
  KERNSMITH_RETURN_IF_ERROR(step->Run({&input, &output, scheduler}));
  return pixel;
}

}  // namespace

[[gnu::cold]] Result<TransposedWeights> PackTransposedWeights(const ConvolutionParams& params,
                                                              ImageSize typical,
                                                              const KernelChoice& choice) {
  KERNSMITH_RETURN_IF_ERROR(CheckConvolution(params));
  TransposedWeights packed = {WithoutArrays(params)};
  for (const PhaseSet& rows : PhaseSets(params.height)) {
    for (const PhaseSet& columns : PhaseSets(params.width)) {
      KERNSMITH_ASSIGN_OR_RETURN(ConvolutionWeights weights,
                                 PackPart(params, rows, columns, typical, choice));

      packed.parts.push_back({rows.phases, columns.phases, std::move(weights)});
    }
  }
  KERNSMITH_ASSIGN_OR_RETURN(packed.background, Background(params, choice));
  return packed;
}

}  // namespace kernsmith
