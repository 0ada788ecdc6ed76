#include "src/kernels/elementwise/nary.h"

#include <vector>

#include "bench/harness/harness.h"
#include "src/base/random.h"
#include "src/base/text.h"

namespace kernsmith::bench {

void RegisterBenchmarks(const NaryKernel& kernel) {
  for (const size_t count : {1001, 64 * 64 * 24}) {
    Register(kernel.info, Concat(count), [&kernel, count](benchmark::State& state) {
      const std::vector<float> values = Random().Floats(3 * count, 0.1f, 8);
      const void* inputs[] = {values.data(), values.data() + count, values.data() + 2 * count};
      std::vector<float> output(count);
      for (auto _ : state) kernel.run(count, inputs, output.data());
      ReportWork(state, count, count * 3 * sizeof(float));
    });
  }
}

}  // namespace kernsmith::bench
