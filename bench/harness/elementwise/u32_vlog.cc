#include "src/kernels/elementwise/u32_vlog.h"

#include <string>
#include <vector>

#include "bench/harness/harness.h"
#include "src/base/random.h"

namespace kernsmith::bench {

void RegisterBenchmarks(const U32VlogKernel& kernel) {
  for (const size_t count : {32, 64, 117, 216, 400, 1000, 10000}) {
    Register(kernel.info, std::to_string(count), [&kernel, count](benchmark::State& state) {
      const std::vector<uint32_t> input = Random().Ints<uint32_t>(count, 0, 1 << 27);
      std::vector<uint16_t> output(count);
      for (auto _ : state) kernel.run(count, input.data(), 4, 16, output.data());
      ReportWork(state, count, count * (sizeof(uint32_t) + sizeof(uint16_t)));
    });
  }
}

}  // namespace kernsmith::bench
