#include <cstdint>
#include <vector>

#include "bench/harness/dwrows/row_benchmark.h"
#include "src/base/quantization.h"
#include "src/base/random.h"

namespace kernsmith::bench {
namespace {

// A layer between two ReLUs.
void TimeLayer(benchmark::State& state, const Qs8DwrowsKernel& kernel, RowShape shape,
               int32_t weight_zero_point) {
  Random random;
  const auto taps = random.Ints<int8_t>(shape.channels * kernel.window * kernel.window, -128, 127);
  const std::vector<int32_t> bias(shape.channels);
  const std::vector<ChannelScale> scales(shape.channels, {0.002F, 0.002});
  const CodeRange codes = FullRange(kernel.input_type);
  const Qs8RowWeights weights = {shape.channels, taps.data(),       bias.data(),
                                 scales.data(),  weight_zero_point, codes.min};
  const OutputParams output = MakeOutputParams(codes.min, codes.min, codes.max);
  TimeRows(state, kernel, weights, MakeRowArgs(kernel, weights, output), shape, sizeof(int8_t));
}

}  // namespace

void RegisterBenchmarks(const Qs8DwrowsKernel& kernel) {
  RegisterRowShapes(kernel, [&kernel](benchmark::State& state, RowShape shape) {
    TimeLayer(state, kernel, shape, 0);
  });
  if (kernel.group != 4) return;
  // The worst that a weight zero point can do: every plane has remainders. Real layers have few.
  Register(kernel.info, "28x28x192/remainders",
           [&kernel](benchmark::State& state) { TimeLayer(state, kernel, {28, 192}, 40); });
}

}  // namespace kernsmith::bench
