#include "src/kernels/dwplane/dwplane.h"

#include <numeric>
#include <string>
#include <vector>

#include "bench/harness/harness.h"
#include "src/base/buffer.h"
#include "src/base/sizes.h"

namespace kernsmith::bench {
namespace {

// The offsets of a square of pixels in the corner of a plane.
std::vector<uint32_t> Square(size_t side, size_t plane_width, size_t lanes) {
  std::vector<uint32_t> offsets(side * side);
  for (size_t i = 0; i < offsets.size(); ++i) {
    offsets[i] = static_cast<uint32_t>((i / side * plane_width + i % side) * lanes);
  }
  return offsets;
}

}  // namespace

void RegisterBenchmarks(const DwplaneKernel& kernel) {
  for (const size_t window : {3, 7, 31}) {
    const std::string label = "28x28_k" + std::to_string(window);
    Register(kernel.info, label, [&kernel, window](benchmark::State& state) {
      constexpr size_t kSide = 28, kChannels = 96;
      const size_t lanes = kernel.lanes, width = kSide + window - 1, taps = window * window;
      std::vector<uint32_t> pixel_offsets = Square(kSide, width, lanes);
      pixel_offsets.resize(RoundUp(pixel_offsets.size(), kernel.pixels));
      const std::vector<uint32_t> tap_offsets = Square(window, width, lanes);
      Result<Buffer> plane = Buffer::Allocate(width * width * lanes * sizeof(float));
      if (!plane.ok()) return Fail(state, plane.status().message());
      const std::vector<double> packed((taps + 2) * lanes);
      std::vector<float> input(kSide * kSide * kChannels), output(input.size());
      DwplaneArgs args = {.layout = {width, width, window / 2, window / 2, kSide, kSide},
                          .plane = plane->data(),
                          .input = input.data(),
                          .input_row_stride = kSide * kChannels,
                          .input_pixel_stride = kChannels,
                          .pixels = kSide * kSide,
                          .pixel_offsets = pixel_offsets.data(),
                          .taps = taps,
                          .tap_offsets = tap_offsets.data(),
                          .packed = packed.data(),
                          .output = output.data(),
                          .output_stride = kChannels,
                          .channels = lanes,
                          .max = 6};
      std::iota(args.lane_sources, args.lane_sources + lanes, 0);
      for (auto _ : state) kernel.run(args);
      const auto outputs = static_cast<double>(args.pixels * lanes);
      ReportWork(state, 2 * outputs * static_cast<double>(taps),
                 2 * outputs * static_cast<double>(ElementSize(kernel.type)));
    });
  }
}

}  // namespace kernsmith::bench
