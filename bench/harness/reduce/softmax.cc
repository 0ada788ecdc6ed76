#include "src/kernels/reduce/softmax.h"

#include <cstdint>
#include <string>
#include <vector>

#include "bench/harness/harness.h"
#include "src/base/random.h"

namespace kernsmith::bench {

void RegisterBenchmarks(const SoftmaxKernel& kernel) {
  for (const size_t columns : {2, 19, 91, 1000}) {
    Register(kernel.info, std::to_string(columns), [&kernel, columns](benchmark::State& state) {
      const size_t rows = 32000 / columns;
      const std::vector<float> input = Random().Floats(rows * columns, -5, 5);
      std::vector<float> output(input.size());
      std::vector<int32_t> exponentials(256);
      for (int i = 0; i < 256; ++i) exponentials[i] = INT32_MAX >> (i / 9);
      const SoftmaxArgs args{input.data(), output.data(), rows, columns, 1, exponentials.data()};
      for (auto _ : state) kernel.run(args);
      const auto count = static_cast<double>(input.size());
      ReportWork(state, count, count * (kernel.operation == SoftmaxOperation::kCodes ? 2 : 8));
    });
  }
}

}  // namespace kernsmith::bench
