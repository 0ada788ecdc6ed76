#include "src/kernels/lowbit/lowbit_gemm.h"

#include <cmath>
#include <string>
#include <vector>

#include "bench/harness/harness.h"
#include "src/base/buffer.h"
#include "src/base/sizes.h"
#include "src/kernels/lowbit/pack.h"

namespace kernsmith::bench {
namespace {

// A layer of a small language model. No kernel's time depends on the values, so all are zero.
constexpr size_t kColumns = 1536;
constexpr size_t kDepth = 576;

void Time(const LowbitGemmKernel& kernel, size_t rows, benchmark::State& state) {
  const size_t panel_bytes = LowbitPanelBytes(kernel.layout, kDepth, kChunkDepth);
  const size_t left_stride =
      RoundUp(kDepth * ElementSize(kernel.layout.left) + kDepth / 8, kCacheLineBytes);
  const Result<Buffer> panels =
      Buffer::AllocateZeroed(DivideRoundUp(kColumns, kernel.layout.columns) * panel_bytes);
  const Result<Buffer> left = Buffer::AllocateZeroed(rows * left_stride);
  Result<Buffer> scratch = Buffer::Allocate(LowbitScratchBytes(kernel, kDepth));
  if (!panels.ok() || !left.ok() || !scratch.ok()) return Fail(state, "out of memory");
  const RowQuantization quantization = {.scale = 1};
  std::vector<float> output(rows * kColumns);
  for ([[maybe_unused]] auto iteration : state) {
    kernel.run({.rows = rows,
                .columns = kColumns,
                .depth = kDepth,
                .block = kChunkDepth,
                .left = left->data(),
                .left_stride = left_stride,
                .quantization = &quantization,
                .panels = panels->data(),
                .panel_bytes = panel_bytes,
                .output = output.data(),
                .output_stride = kColumns,
                .min = -INFINITY,
                .max = INFINITY,
                .scratch = scratch->data()});
  }
  ReportWork(state, static_cast<double>(2 * rows * kColumns * kDepth),
             static_cast<double>(panels->size()));
}

}  // namespace

void RegisterBenchmarks(const LowbitGemmKernel& kernel) {
  const size_t rows = kernel.rows == 1 ? 1 : 120;
  const std::string label =
      std::to_string(rows) + "x" + std::to_string(kColumns) + "x" + std::to_string(kDepth);
  Register(kernel.info, label,
           [&kernel, rows](benchmark::State& state) { Time(kernel, rows, state); });
}

}  // namespace kernsmith::bench
