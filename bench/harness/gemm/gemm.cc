// Times a kernel of the form kWindows, with its driver, on the shapes of 1x1 layers.

#include "src/kernels/gemm/gemm.h"

#include <cstddef>
#include <cstdint>
#include <vector>

#include "bench/harness/harness.h"
#include "src/base/buffer.h"
#include "src/base/text.h"
#include "src/kernels/gemm/f32_gemm.h"
#include "src/kernels/gemm/qs16_gemm.h"
#include "src/kernels/gemm/qs8_gemm.h"
#include "src/operators/gemm/gemm_convolution.h"

namespace kernsmith::bench {
namespace {

struct Shape {
  size_t rows;
  size_t columns;
  size_t depth;
};

// MobileNet's, then a fully connected layer and a transformer's.
constexpr Shape kShapes[] = {{3136, 8, 16},  {3136, 16, 32}, {3136, 96, 16}, {3136, 24, 144},
                             {196, 384, 64}, {49, 160, 960}, {1, 128, 640},  {128, 384, 384}};

// No kernel's speed depends on its data, so all of it is zero.
void Time(benchmark::State& state, const AnyGemmKernel& kernel, Arithmetic arithmetic,
          const Shape& shape) {
  const GemmTile& tile = *kernel.tile;
  const std::vector<float> zeros(shape.columns * shape.depth);
  const std::vector<ChannelScale> scales(shape.columns);
  // As in the network, layers that widen end in a ReLU.
  const ConvolutionProblem problem = {
      .arithmetic = arithmetic,
      .input_channels = shape.depth,
      .output_channels = shape.columns,
      .weights = zeros.data(),
      .bias = zeros.data(),
      .input = {tile.input},
      .output = {tile.output, 1, shape.columns > shape.depth ? 0 : 128},
      .output_codes = {0, 255},
      .scales = scales,
      .weight_scales = zeros};
  const ConvolutionGeometry geometry = {.input_height = shape.rows, .output_height = shape.rows};
  const auto packed = PackGemmConvolution(
      problem, geometry,
      {.cpu = HostCpu(), .requantization = kernel.info->requantization, .forced = kernel.info});
  if (!packed.ok()) return Fail(state, packed.status().message());
  const auto plan = (*packed)->Plan(geometry);
  if (!plan.ok()) return Fail(state, plan.status().message());
  const size_t input_bytes = shape.rows * shape.depth * ElementSize((*packed)->input_type());
  const size_t output_bytes = shape.rows * shape.columns * ElementSize(tile.output);
  const Result<Buffer> input = Buffer::AllocateZeroed(input_bytes);
  Result<Buffer> output = Buffer::AllocateZeroed(output_bytes);
  Result<Buffer> scratch = Buffer::Allocate((*plan)->traits().scratch_bytes);
  if (!input.ok() || !output.ok() || !scratch.ok()) return Fail(state, "out of memory");
  const ConvolutionTile all = {.input = input->data(),
                               .output = output->data(),
                               .row_end = shape.rows,
                               .channel_end = shape.columns,
                               .scratch = scratch->data()};
  for ([[maybe_unused]] auto iteration : state) (*plan)->Run(all);
  ReportWork(
      state, static_cast<double>(2 * shape.rows * zeros.size()),
      static_cast<double>(input_bytes + zeros.size() * ElementSize(tile.right) + output_bytes));
}

void RegisterShapes(const AnyGemmKernel& kernel, Arithmetic arithmetic) {
  for (const Shape& shape : kShapes) {
    Register(*kernel.info, Concat("m", shape.rows, "_n", shape.columns, "_k", shape.depth),
             [=](benchmark::State& state) { Time(state, kernel, arithmetic, shape); });
  }
}

}  // namespace

void RegisterBenchmarks(const Qs8GemmKernel& kernel) {
  RegisterShapes(kernel, Arithmetic::kQuantized);
}
void RegisterBenchmarks(const Qs16GemmKernel& kernel) {
  RegisterShapes(kernel, Arithmetic::kInt16);
}
void RegisterBenchmarks(const F32GemmKernel& kernel) { RegisterShapes(kernel, Arithmetic::kFloat); }

}  // namespace kernsmith::bench
