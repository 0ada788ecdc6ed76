#include "src/kernels/movement/transpose.h"

#include <vector>

#include "bench/harness/harness.h"
#include "src/base/text.h"

namespace kernsmith::bench {

// A photo's planes and pixels for the kernels with a narrow side, otherwise a feature map's.
void RegisterBenchmarks(const TransposeKernel& kernel) {
  const size_t rows = kernel.dense_output ? kernel.rows : (kernel.dense_input ? 224 * 224 : 96);
  const size_t columns = kernel.dense_input ? kernel.columns : 3 * 224 * 224 / rows;
  Register(kernel.info, Concat(rows, "x", columns),
           [&kernel, rows, columns](benchmark::State& state) {
             const size_t bytes = kernel.element_bytes;
             std::vector<std::byte> input(rows * columns * bytes), output(input.size());
             const TransposeShape shape{rows, columns, static_cast<ptrdiff_t>(columns * bytes),
                                        static_cast<ptrdiff_t>(rows * bytes)};
             for (auto _ : state) kernel.run({input.data(), output.data(), shape});
             ReportWork(state, rows * columns, 2 * input.size());
           });
}

}  // namespace kernsmith::bench
