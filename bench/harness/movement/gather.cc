#include "src/kernels/movement/gather.h"

#include <vector>

#include "bench/harness/harness.h"
#include "src/base/text.h"

namespace kernsmith::bench {

// Doubles the width of an image, as nearest-neighbour resizing does.
void RegisterBenchmarks(const GatherKernel& kernel) {
  for (const size_t bytes : {1, 3, 32, 256}) {
    Register(kernel.info, Concat("bytes:", bytes), [&kernel, bytes](benchmark::State& state) {
      constexpr size_t kRows = 8, kCount = 64;
      std::vector<size_t> offsets(kCount);
      for (size_t i = 0; i < kCount; ++i) offsets[i] = i / 2 * bytes;
      std::vector<std::byte> input(kRows * kCount / 2 * bytes), output(2 * input.size());
      const GatherArgs args = {.input = input.data(),
                               .output = output.data(),
                               .offsets = offsets.data(),
                               .count = kCount,
                               .bytes = bytes,
                               .rows = kRows,
                               .input_stride = kCount / 2 * bytes,
                               .output_stride = kCount * bytes};
      for (auto _ : state) kernel.run(args);
      ReportWork(state, kRows * kCount, static_cast<double>(input.size() + output.size()));
    });
  }
}

}  // namespace kernsmith::bench
