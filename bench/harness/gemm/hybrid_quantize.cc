#include "src/kernels/gemm/hybrid_quantize.h"

#include <vector>

#include "bench/harness/harness.h"

namespace kernsmith::bench {

void RegisterBenchmarks(const HybridQuantizeKernel& kernel) {
  constexpr size_t kCount = 8192;
  Register(kernel.info, std::to_string(kCount), [&kernel](benchmark::State& state) {
    const std::vector<float> input(kCount, 1);
    std::vector<uint8_t> output(kCount);
    for ([[maybe_unused]] auto iteration : state)
      kernel.run({input.data(), kCount, 0, kCount, output.data(), 0});
    ReportWork(state, kCount, kCount * (sizeof(float) + 1));
  });
}

}  // namespace kernsmith::bench
