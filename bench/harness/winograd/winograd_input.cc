#include "src/kernels/winograd/winograd_input.h"

#include <string>
#include <vector>

#include "bench/harness/harness.h"
#include "src/kernels/winograd/pack.h"

namespace kernsmith::bench {

void RegisterBenchmarks(const WinogradInputKernel& kernel) {
  for (const size_t channels : {32, 128}) {
    const std::string label = "28x" + std::to_string(channels);
    Register(kernel.info, label, [&kernel, channels](benchmark::State& state) {
      constexpr size_t kWidth = 28;
      const size_t tiles = kWidth / kernel.tile, stride = tiles * channels + 32;
      const std::vector<float> input(kLargestWinogradPatch * kWidth * channels);
      std::vector<float> output(WinogradPositions(kernel.tile) * stride);
      WinogradInputArgs args = {.width = kWidth,
                                .channels = channels,
                                .first_column = -1,
                                .tiles = tiles,
                                .output = output.data(),
                                .tile_stride = channels,
                                .position_stride = stride};
      for (size_t y = 0; y < kLargestWinogradPatch; ++y) {
        args.rows[y] = &input[y * kWidth * channels];
      }
      for (auto _ : state) kernel.run(args);
      const auto outputs = static_cast<double>(WinogradPositions(kernel.tile) * tiles * channels);
      ReportWork(state, outputs, outputs * static_cast<double>(ElementSize(kernel.output_type)));
    });
  }
}

}  // namespace kernsmith::bench
