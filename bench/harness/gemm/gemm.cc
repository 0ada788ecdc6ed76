// Times a kernel of any of the three GEMM families on the shapes of MobileNet's 1x1 layers.

#include "src/kernels/gemm/gemm.h"

#include <cstddef>
#include <vector>

#include "bench/harness/harness.h"
#include "src/base/buffer.h"
#include "src/base/text.h"
#include "src/kernels/gemm/f32_gemm.h"
#include "src/kernels/gemm/hybrid_gemm.h"
#include "src/kernels/gemm/pack.h"
#include "src/kernels/gemm/qs8_gemm.h"

namespace kernsmith::bench {
namespace {

constexpr GemmShape kShapes[] = {
    {.rows = 3136, .columns = 8, .depth = {1, 16}},
    {.rows = 3136, .columns = 16, .depth = {1, 32}},
    {.rows = 3136, .columns = 96, .depth = {1, 16}},
    {.rows = 3136, .columns = 24, .depth = {1, 144}},
    {.rows = 196, .columns = 384, .depth = {1, 64}},
    {.rows = 49, .columns = 160, .depth = {1, 960}},
    {.rows = 1, .columns = 128, .depth = {1, 640}},
};

enum class Stage { kRequantize, kClamp, kDequantize };

// No kernel's speed depends on its data, so all of it is zero.
void Time(benchmark::State& state, const KernelInfo& info, GemmFunction* run, const GemmTile& tile,
          Stage stage, const GemmShape& shape) {
  const size_t depth = shape.depth.total();
  const size_t input_bytes = shape.rows * depth * ElementSize(tile.left);
  const size_t output_bytes =
      shape.rows * shape.columns * (stage == Stage::kRequantize ? 1 : sizeof(float));
  const std::vector<float> zeros(shape.columns * depth);
  const std::vector<ChannelScale> scales(shape.columns);
  const Result<GemmPanels> panels = GemmPanels::Pack(
      tile, {.columns = shape.columns,
             .depth = shape.depth,
             .weights = zeros.data(),
             .bias = zeros.data(),
             .scales = stage == Stage::kRequantize ? scales.data() : nullptr,
             .requantization = info.requantization,
             .weight_scales = stage == Stage::kDequantize ? zeros.data() : nullptr});
  const Result<Buffer> input = Buffer::AllocateZeroed(input_bytes);
  Result<Buffer> output = Buffer::AllocateZeroed(output_bytes);
  if (!panels.ok() || !input.ok() || !output.ok()) return Fail(state, "out of memory");
  const GemmSteps steps = panels->MakeSteps({0});
  // As in the network, layers that widen end in a ReLU.
  const GemmOutputParams params = {
      .codes = MakeOutputParams(0, 0, 255), .only_saturates = shape.columns > depth, .max = 6};
  const GemmArgs args = {.rows = {input->data(), 1, shape.rows, 0, depth},
                         .columns = shape.columns,
                         .panels = panels->panel(0),
                         .steps = steps.table.data(),
                         .output = output->data(),
                         .output_stride = shape.columns,
                         .params = &params};
  for ([[maybe_unused]] auto iteration : state) run(args);
  ReportWork(state, static_cast<double>(2 * shape.rows * shape.columns * depth),
             static_cast<double>(input_bytes + panels->bytes() + output_bytes));
}

void RegisterShapes(const KernelInfo& info, GemmFunction* run, const GemmTile& tile, Stage stage) {
  for (const GemmShape& shape : kShapes) {
    Register(
        info, Concat("m", shape.rows, "_n", shape.columns, "_k", shape.depth.total()),
        [&, run, stage](benchmark::State& state) { Time(state, info, run, tile, stage, shape); });
  }
}

}  // namespace

void RegisterBenchmarks(const Qs8GemmKernel& kernel) {
  RegisterShapes(kernel.info, kernel.run, kernel.tile, Stage::kRequantize);
}

void RegisterBenchmarks(const F32GemmKernel& kernel) {
  RegisterShapes(kernel.info, kernel.run, kernel.tile, Stage::kClamp);
}

void RegisterBenchmarks(const HybridGemmKernel& kernel) {
  RegisterShapes(kernel.info, kernel.run, kernel.tile, Stage::kDequantize);
}

}  // namespace kernsmith::bench
