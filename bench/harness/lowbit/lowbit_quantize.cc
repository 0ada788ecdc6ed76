#include "src/kernels/lowbit/lowbit_quantize.h"

#include <vector>

#include "bench/harness/harness.h"
#include "kernsmith/types.h"

namespace kernsmith::bench {

void RegisterBenchmarks(const LowbitQuantizeKernel& kernel) {
  constexpr size_t kCount = 1024;
  for (const DataType type : {DataType::kInt8, DataType::kInt16}) {
    Register(kernel.info, TypeName(type), [&kernel, type](benchmark::State& state) {
      const std::vector<float> input(kCount, 1);
      std::vector<int16_t> codes(kCount);
      for ([[maybe_unused]] auto iteration : state) {
        kernel.run({input.data(), kCount, 0, kCount, false, type, codes.data()});
      }
      ReportWork(state, kCount, static_cast<double>(kCount * (sizeof(float) + ElementSize(type))));
    });
  }
}

}  // namespace kernsmith::bench
