#include "src/kernels/attention/f32_rotary.h"

#include <vector>

#include "bench/harness/harness.h"

namespace kernsmith::bench {

void RegisterBenchmarks(const F32RotaryKernel& kernel) {
  Register(kernel.info, "128x64", [&kernel](benchmark::State& state) {
    constexpr size_t kRows = 128, kPairs = 32, kCount = kRows * 2 * kPairs;
    const std::vector<float> input(kCount, 1), cos(kCount, 0.6f), sin(kCount, 0.8f);
    std::vector<float> output(kCount);
    for (auto _ : state) {
      kernel.run(
          {input.data(), cos.data(), sin.data(), output.data(), kRows, kPairs, 2 * kPairs, kPairs});
    }
    ReportWork(state, 3 * kCount, 4 * kCount * sizeof(float));
  });
}

}  // namespace kernsmith::bench
