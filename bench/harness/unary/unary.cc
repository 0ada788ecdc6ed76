#include "src/kernels/unary/unary.h"

#include <vector>

#include "bench/harness/harness.h"
#include "src/base/random.h"
#include "src/base/text.h"

namespace kernsmith::bench {

void RegisterBenchmarks(const UnaryKernel& kernel) {
  for (const size_t count : {1001, 64 * 64 * 24}) {
    Register(kernel.info, Concat(count), [&kernel, count](benchmark::State& state) {
      const std::vector<float> input = Random().Floats(count, -8, 8);
      std::vector<float> output(count);
      const UnaryParams params{.min = -100, .max = 100, .scale = 0.5f};
      const UnarySizes sizes = ElementSizes(kernel.operation);
      for (auto _ : state) kernel.run({input.data(), output.data(), count, &params});
      ReportWork(state, count, count * (sizes.input + sizes.output));
    });
  }
}

}  // namespace kernsmith::bench
