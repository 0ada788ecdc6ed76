// Times a packer on a square block that fits L2.

#include "src/kernels/gemm/gemm_pack.h"

#include <cstddef>
#include <cstdint>
#include <vector>

#include "bench/harness/harness.h"

namespace kernsmith::bench {

void RegisterBenchmarks(const GemmPackKernel& packer) {
  Register(packer.info, "128x128", [&packer](benchmark::State& state) {
    using enum PackRoute;
    constexpr size_t kSide = 128;
    const PackRoute route = packer.route;
    const size_t block = packer.block;
    OperandLayout from = {.width = block, .stride = kSide * block};
    if (route == kSlabsToPanels || route == kSlabsToRows || route == kBlockSums) {
      from = {.order = OperandLayout::Order::kSlabs, .group = block, .stride = kSide * block};
    }
    const size_t width = packer.lines > 1 ? packer.lines : block;
    const OperandLayout to = {.width = width, .group = packer.group, .stride = kSide * width};
    // No packer's speed depends on its data, and no element is wider than these.
    std::vector<uint32_t> source(kSide * kSide), target(kSide * kSide), excess(kSide * block);
    for ([[maybe_unused]] auto iteration : state) {
      packer.run({kSide, kSide, source.data(), &from, target.data(), &to, excess.data(), 1,
                  sizeof(int32_t)});
    }
    ReportWork(state, kSide * kSide, 0);
  });
}

}  // namespace kernsmith::bench
