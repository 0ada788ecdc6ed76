#include "src/kernels/winograd/winograd_output.h"

#include <string>
#include <vector>

#include "bench/harness/harness.h"
#include "src/kernels/winograd/pack.h"

namespace kernsmith::bench {

void RegisterBenchmarks(const WinogradOutputKernel& kernel) {
  for (const size_t channels : {32, 128}) {
    const std::string label = "28x" + std::to_string(channels);
    Register(kernel.info, label, [&kernel, channels](benchmark::State& state) {
      constexpr size_t kWidth = 28;
      const size_t tiles = kWidth / kernel.tile, stride = tiles * channels + 16;
      const std::vector<float> sums(WinogradPositions(kernel.tile) * stride), zeros(channels);
      const std::vector<ChannelScale> scales(channels, {0.01f, 0.01});
      const Result<Buffer> planes =
          PackPlanes(kernel, {channels, zeros.data(), zeros.data(), scales.data()});
      if (!planes.ok()) return Fail(state, planes.status().message());
      std::vector<float> output(kernel.tile * kWidth * channels);
      WinogradOutputArgs args = {.sums = sums.data(),
                                 .tile_stride = channels,
                                 .position_stride = stride,
                                 .channels = channels,
                                 .planes = planes->data(),
                                 .width = kWidth,
                                 .pixel_stride = channels,
                                 .codes = MakeOutputParams(0, -128, 127),
                                 .max = 6};
      for (size_t y = 0; y < kernel.tile; ++y) args.rows[y] = &output[y * kWidth * channels];
      for (auto _ : state) kernel.run(args);
      const auto inputs = static_cast<double>(WinogradPositions(kernel.tile) * tiles * channels);
      ReportWork(state, inputs, inputs * sizeof(float));
    });
  }
}

}  // namespace kernsmith::bench
