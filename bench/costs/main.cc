// Times the shipped product kernels of convolution, and prints as JSON the cycles of each one's
// step and of the rest of its tile. `scripts/judge costs` makes a table of that.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <deque>
#include <functional>
#include <nlohmann/json.hpp>
#include <vector>

#include "bench/turns/turns.h"
#include "src/base/buffer.h"
#include "src/configs/select.h"
#include "src/generated/f32_gemm.h"
#include "src/generated/qs16_gemm.h"
#include "src/generated/qs8_gemm.h"
#include "src/kernels/gemm/problem.h"

namespace kernsmith::bench {
namespace {

constexpr size_t kLeastRows = 24, kNarrow = 64, kWide = 192;
// At the first two depths everything stays in L1, which shows what a tile takes besides its steps.
// At the last the weights come from L2, as most layers' do.
constexpr size_t kShallow = 16, kDeep = 448;
constexpr size_t kOperandBytes = size_t{1} << 20;
constexpr size_t kClockCycles = 30000;

// Each addition waits a cycle for the one before. Some cores add constants for nothing.
void RunClock() {
  size_t sum = 0, one = 1;
  asm volatile("" : "+r"(one));
  for (size_t turn = 0; turn < kClockCycles / 10; ++turn) {
#pragma GCC unroll 10
    for (int i = 0; i < 10; ++i) {
      sum += one;
      asm volatile("" : "+r"(sum));
    }
  }
}

struct Product {
  Product(const AnyGemmKernel& kernel, size_t depth, const Buffer& zeros, Buffer& output)
      : kernel(kernel) {
    const GemmTile& tile = *kernel.tile;
    steps.push_back(static_cast<uint32_t>(depth / tile.depth));
    for (size_t k = 0; k < depth; k += tile.depth) steps.push_back(static_cast<uint32_t>(k));
    const size_t rows = RoundUp(kLeastRows, tile.rows);
    const size_t columns = RoundUp(depth == kDeep ? kWide : kNarrow, tile.columns);
    args = {.rows = rows,
            .columns = columns,
            .depth = depth,
            .left = zeros.data(),
            .left_stride = depth,
            .right = zeros.data() + kOperandBytes,
            .right_stride = depth * tile.columns,
            .output = output.data(),
            .output_stride = columns,
            .windows = {.line_rows = rows, .steps = steps.data()},
            .epilogue = &epilogue,
            .column_params = zeros.data() + 2 * kOperandBytes};
  }

  double tiles() const {
    const size_t count = args.rows / kernel.tile->rows * (args.columns / kernel.tile->columns);
    return static_cast<double>(count);
  }

  AnyGemmKernel kernel;
  EpilogueParams epilogue = {
      .codes = MakeOutputParams(0, 0, 255), .only_saturates = true, .max = 6};
  std::vector<uint32_t> steps;
  GemmArgs args;
};

template <class Kernel>
void AddFamily(std::vector<AnyGemmKernel>& kernels) {
  for (const KernelInfo* info : Config<Kernel>()) kernels.push_back(*KernelCast<Kernel>(info));
}

int Main() {
  std::vector<AnyGemmKernel> kernels;
  AddFamily<F32GemmKernel>(kernels);
  AddFamily<Qs8GemmKernel>(kernels);
  AddFamily<Qs16GemmKernel>(kernels);
  Result<Buffer> zeros = Buffer::AllocateZeroed(3 * kOperandBytes);
  Result<Buffer> output = Buffer::AllocateZeroed(kOperandBytes);
  if (!zeros.ok() || !output.ok()) return 1;

  std::deque<Product> products;
  std::vector<std::function<void()>> sides = {RunClock};
  for (const AnyGemmKernel& kernel : kernels) {
    const size_t shallow = std::max<size_t>(kShallow, size_t{2} * kernel.tile->depth);
    for (const size_t depth : {shallow, 2 * shallow, kDeep}) {
      const Product& product = products.emplace_back(kernel, depth, *zeros, *output);
      sides.emplace_back([&product] { product.kernel.run(product.args); });
    }
  }
  // The quickest round is the one that nothing disturbed.
  const auto seconds = TimeInTurns(sides, {.rounds = 60, .sample_seconds = 200e-6});
  const auto cycles_a_tile = [&](size_t p) {
    return std::ranges::min(seconds[p + 1]) / std::ranges::min(seconds[0]) * kClockCycles /
           products[p].tiles();
  };

  nlohmann::json report = {
      {"cpu", DetectedCpuName()},
      {"core", DetectedCore()},
      {"factors", Describe(Describe(DetectedCpu().microarchitecture).factors).name}};
  for (size_t p = 0; p < products.size(); p += 3) {
    const double rest = std::max(2 * cycles_a_tile(p) - cycles_a_tile(p + 1), 1.0);
    const double step = (cycles_a_tile(p + 2) - rest) / products[p + 2].steps[0];
    report["kernels"][products[p].kernel.info->name] = {{"step", step}, {"tile", rest}};
  }
  std::puts(report.dump().c_str());
  return 0;
}

}  // namespace
}  // namespace kernsmith::bench

int main() { return kernsmith::bench::Main(); }  // NOLINT(bugprone-exception-escape)
