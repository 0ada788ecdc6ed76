#include "src/kernels/gemm/requantize_sums.h"

#include <cstddef>
#include <cstdint>
#include <vector>

#include "bench/harness/harness.h"
#include "src/kernels/requantize/pack.h"

namespace kernsmith::bench {

void RegisterBenchmarks(const RequantizeSumsKernel& kernel) {
  Register(kernel.info, "48x200", [&kernel](benchmark::State& state) {
    constexpr size_t kRows = 48, kColumns = 200, kCount = kRows * kColumns;
    const std::vector<int32_t> sums(kCount);
    std::vector<uint8_t> codes(kCount);
    std::vector<std::byte> scales(kernel.lanes * PackedScaleBytes(kernel.info.requantization));
    PackScales(kernel.info.requantization, nullptr, 0, kernel.lanes, scales.data());
    for ([[maybe_unused]] auto iteration : state) {
      kernel.run({kRows, kColumns, sums.data(), kColumns, codes.data(), kColumns, scales.data(),
                  MakeOutputParams(0, 0, 255)});
    }
    ReportWork(state, kCount, kCount * (sizeof(int32_t) + 1));
  });
}

}  // namespace kernsmith::bench
