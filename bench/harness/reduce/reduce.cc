#include "src/kernels/reduce/reduce.h"

#include <string>
#include <vector>

#include "bench/harness/harness.h"
#include "src/base/random.h"

namespace kernsmith::bench {

void RegisterBenchmarks(const ReduceKernel& kernel) {
  using enum ReduceDirection;
  for (const ReduceArgs shape :
       {ReduceArgs{.rows = 16384, .columns = 3, .direction = kEachRow},
        ReduceArgs{.rows = 4096, .columns = 21, .direction = kEachRow},
        ReduceArgs{.rows = 128, .columns = 384, .direction = kEachRow},
        ReduceArgs{.rows = 49, .columns = 1280, .direction = kEachColumn},
        ReduceArgs{.rows = 3136, .columns = 24, .direction = kEachColumn}}) {
    const std::string label = (shape.direction == kEachRow ? "rows_" : "columns_") +
                              std::to_string(shape.rows) + "x" + std::to_string(shape.columns);
    Register(kernel.info, label, [&kernel, shape](benchmark::State& state) {
      const size_t count = shape.rows * shape.columns;
      const std::vector<float> input = Random().Floats(count, 0.99f, 1.01f);
      std::vector<float> output(count);
      ReduceArgs args = shape;
      args.input = input.data();
      args.output = output.data();
      args.row_stride = args.columns;
      args.divisor = 1;
      for (auto _ : state) kernel.run(args);
      const size_t bytes = kernel.operation < ReduceOperation::kSumBytes ? sizeof(float) : 1;
      ReportWork(state, static_cast<double>(count), static_cast<double>(count * bytes));
    });
  }
}

}  // namespace kernsmith::bench
