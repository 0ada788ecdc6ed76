#include "src/kernels/resize/resize.h"

#include <vector>

#include "bench/harness/harness.h"
#include "src/base/text.h"

namespace kernsmith::bench {
namespace {

// A square tile of this many output pixels a side, enlarged by `factor`.
constexpr size_t kSide = 32;

std::vector<ResizeTap> Taps(size_t factor, size_t stride) {
  std::vector<ResizeTap> taps(kSide);
  for (size_t i = 0; i < kSide; ++i) {
    taps[i] = {i / factor * stride, (i / factor + 1) * stride,
               static_cast<float>(i % factor) / static_cast<float>(factor)};
  }
  return taps;
}

void Time(const ResizeKernel& kernel, size_t factor, size_t channels, benchmark::State& state) {
  const size_t side = kSide / factor + 1;
  const std::vector<ResizeTap> rows = Taps(factor, side * channels);
  const std::vector<ResizeTap> columns = Taps(factor, channels);
  std::vector<float> input(side * side * channels), output(kSide * kSide * channels);
  const ResizeArgs args = {.input = input.data(),
                           .input_size = input.size(),
                           .output = output.data(),
                           .output_stride = kSide * channels,
                           .rows = rows.data(),
                           .row_count = kSide,
                           .columns = columns.data(),
                           .column_count = kSide,
                           .channels = channels,
                           .gain = 1,
                           .offset = 0.5f};
  for (auto _ : state) kernel.run(args);
  const double element_bytes = kernel.operation == ResizeOperation::kFloats  ? 4
                               : kernel.operation == ResizeOperation::kBytes ? 1
                                                                             : 2;
  ReportWork(state, static_cast<double>(output.size()),
             static_cast<double>(input.size() + output.size()) * element_bytes);
}

}  // namespace

void RegisterBenchmarks(const ResizeKernel& kernel) {
  for (const size_t factor : {2, 8}) {
    for (const size_t channels : {3, 21, 64}) {
      Register(kernel.info, Concat("factor:", factor, "/channels:", channels),
               [&kernel, factor, channels](benchmark::State& state) {
                 Time(kernel, factor, channels, state);
               });
    }
  }
}

}  // namespace kernsmith::bench
