#include "src/kernels/recurrent/scale_sums.h"

#include <string>
#include <vector>

#include "bench/harness/harness.h"

namespace kernsmith::bench {

void RegisterBenchmarks(const ScaleSumsKernel& kernel) {
  constexpr size_t kCount = 1024;
  Register(kernel.info, std::to_string(kCount), [&kernel](benchmark::State& state) {
    const std::vector<int32_t> sums(kCount, 1), offsets(kCount);
    std::vector<float> scales(kCount, 0.5f), output(kCount);
    for (auto _ : state) {
      kernel.run(kCount, sums.data(), offsets.data(), scales.data(), false, output.data());
    }
    ReportWork(state, kCount, 4 * kCount * sizeof(float));
  });
}

}  // namespace kernsmith::bench
