#include <vector>

#include "bench/harness/dwrows/row_benchmark.h"

namespace kernsmith::bench {

void RegisterBenchmarks(const F32DwrowsKernel& kernel) {
  RegisterRowShapes(kernel, [&kernel](benchmark::State& state, RowShape shape) {
    const std::vector<float> values(shape.channels * kernel.window * kernel.window, 0.5F);
    TimeRows(state, kernel, F32RowWeights{shape.channels, values.data(), values.data()},
             F32DwrowsArgs{.min = 0, .max = 6}, shape, sizeof(float));
  });
}

}  // namespace kernsmith::bench
