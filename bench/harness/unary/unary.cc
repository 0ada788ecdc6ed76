#include "src/kernels/unary/unary.h"

#include <vector>

#include "bench/harness/harness.h"
#include "src/base/random.h"
#include "src/base/text.h"

namespace kernsmith::bench {
namespace {

// Read and written, for one element.
size_t BytesMoved(UnaryOperation operation) {
  if (operation == UnaryOperation::kLookup) return 2;
  const bool converts =
      operation == UnaryOperation::kQuantize || operation == UnaryOperation::kDequantize;
  return sizeof(float) + (converts ? 1 : sizeof(float));
}

}  // namespace

void RegisterBenchmarks(const UnaryKernel& kernel) {
  for (const size_t count : {1001, 64 * 64 * 24}) {
    Register(kernel.info, Concat(count), [&kernel, count](benchmark::State& state) {
      const std::vector<float> input = Random().Floats(count, -8, 8);
      std::vector<float> output(count);
      const UnaryParams params{.min = -100, .max = 100, .scale = 0.5f};
      for (auto _ : state) kernel.run({input.data(), output.data(), count, &params});
      ReportWork(state, count, count * BytesMoved(kernel.operation));
    });
  }
}

}  // namespace kernsmith::bench
