#include "src/kernels/reduce/f32_norm.h"

#include <string>
#include <vector>

#include "bench/harness/harness.h"
#include "src/base/random.h"

namespace kernsmith::bench {

void RegisterBenchmarks(const F32NormKernel& kernel) {
  for (const size_t columns : {64, 384}) {
    Register(kernel.info, std::to_string(columns), [&kernel, columns](benchmark::State& state) {
      const size_t rows = 32768 / columns;
      const std::vector<float> input = Random().Floats(rows * columns, -5, 5);
      std::vector<float> output(input.size());
      const F32NormArgs args{input.data(), output.data(), rows,         columns,
                             columns,      input.data(),  input.data(), {true, 64, 1e-5f, 0}};
      for (auto _ : state) kernel.run(args);
      const auto count = static_cast<double>(input.size());
      ReportWork(state, count, 8 * count);
    });
  }
}

}  // namespace kernsmith::bench
