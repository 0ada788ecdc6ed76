#include "src/kernels/flip/x8_flip.h"

#include <vector>

#include "bench/harness/harness.h"

namespace kernsmith::bench {

void RegisterBenchmarks(const X8FlipKernel& kernel) {
  for (const size_t count : {1000, 224 * 224 * 3}) {
    Register(kernel.info, std::to_string(count), [&kernel, count](benchmark::State& state) {
      std::vector<uint8_t> input(count), output(count);
      for (auto _ : state) kernel.run(count, input.data(), output.data());
      ReportWork(state, count, 2 * count);
    });
  }
}

}  // namespace kernsmith::bench
