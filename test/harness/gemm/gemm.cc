// Checks a kernel of any of the three GEMM families, on rows made of several runs.

#include "src/kernels/gemm/gemm.h"

#include <algorithm>
#include <vector>

#include "src/kernels/gemm/f32_gemm.h"
#include "src/kernels/gemm/hybrid_gemm.h"
#include "src/kernels/gemm/pack.h"
#include "src/kernels/gemm/qs8_gemm.h"
#include "src/kernels/requantize/pack.h"
#include "test/harness/expect.h"
#include "test/harness/gemm/random_layer.h"
#include "test/harness/guarded_buffer.h"

namespace kernsmith::testing {
namespace {

constexpr uint8_t kUntouched = 0xA5;

struct Subject {
  GemmFunction* run;
  GemmTile tile;
  Arithmetic arithmetic;
  Requantization mode;
};

struct Case {
  size_t lines = 1;
  size_t line_rows;
  size_t columns;
  GemmDepth depth;
  size_t output_gap = 0;
};

GemmOutputParams OutputParamsOf(const ConvolutionProblem& problem, Requantization mode) {
  const auto [min, max] = problem.output_codes;
  return {.codes = MakeOutputParams(problem.output.zero_point, min, max),
          .only_saturates = problem.output.zero_point == min && max - min == 255 &&
                            !NeedsOverflowGuard(mode, problem.scales.data(), problem.scales.size()),
          .min = problem.output_range.min,
          .max = problem.output_range.max,
          .input_scale = 1};
}

// The layer is a vertical window over an image whose channels are one run.
void Check(const Subject& subject, const Case& test, Random& random) {
  const GemmTile& tile = subject.tile;
  const size_t length = test.depth.run_length;
  SCOPED_TRACE(::testing::Message()
               << test.lines << " x " << test.line_rows << " rows, " << test.columns << " columns, "
               << test.depth.runs << " runs of " << length);
  const reference::ConvolutionShape shape = {
      .height = {.input = test.lines + test.depth.runs - 1, .window = test.depth.runs},
      .width = {.input = test.line_rows},
      .group_inputs = length,
      .group_outputs = test.columns};
  const bool hybrid = subject.arithmetic == Arithmetic::kHybrid;
  const RandomLayer layer(random, shape, subject.arithmetic, tile.input, subject.mode,
                          hybrid || random.Int(0, 1) == 0);
  const ConvolutionProblem& problem = layer.problem();
  const int offset = hybrid && tile.input == DataType::kUint8 ? 128 : 0;
  const Result<GemmPanels> panels =
      GemmPanels::Pack(tile, {.columns = test.columns,
                              .depth = test.depth,
                              .weights = problem.weights,
                              .bias = problem.bias,
                              .input_zero_point = problem.input.zero_point + offset,
                              .weight_zero_point = problem.weight_zero_point,
                              .scales = problem.scales.data(),
                              .requantization = subject.mode,
                              .weight_scales = problem.weight_scales.data()});
  ASSERT_TRUE(IsOk(panels));
  const size_t line_stride = test.line_rows * length;
  std::vector<size_t> run_offsets(test.depth.runs);
  for (size_t run = 0; run < run_offsets.size(); ++run) run_offsets[run] = run * line_stride;
  const GemmSteps steps = panels->MakeSteps(run_offsets);
  const GemmOutputParams params = OutputParamsOf(problem, subject.mode);

  std::vector<uint8_t> input_bytes = layer.InputBytes(tile.left, offset);
  if (length < tile.depth)
    input_bytes.resize(input_bytes.size() + (tile.depth - length) * ElementSize(tile.left), 1);
  const size_t stride = test.columns + test.output_gap;
  const size_t element = layer.output_bytes();
  for (const Guard guard : kBothGuards) {
    const GuardedBuffer<uint8_t> input(input_bytes, guard);
    const GuardedBuffer<uint8_t> output(
        (test.lines * test.line_rows * stride - test.output_gap) * element, guard);
    subject.run({.rows = {input.data(), test.lines, test.line_rows, line_stride, length},
                 .columns = test.columns,
                 .panels = panels->panel(0),
                 .steps = steps.table.data(),
                 .steps_stride = steps.stride,
                 .output = output.data(),
                 .output_stride = stride,
                 .params = &params});
    ASSERT_TRUE(layer.Matches(output.data(), stride));
    for (size_t i = 0; i < output.size() && test.output_gap != 0; ++i) {
      if (i / element % stride >= test.columns) {
        ASSERT_EQ(output[i], kUntouched) << "byte " << i;
      }
    }
  }
}

void CheckEdges(const Subject& subject) {
  const size_t rows = subject.tile.rows;
  const size_t columns = subject.tile.columns;
  const size_t depth = subject.tile.depth;
  std::vector<Case> cases;
  for (size_t count = 1; count <= 2 * rows + 1; ++count) {
    cases.push_back({.line_rows = count, .columns = columns, .depth = {1, 2 * depth}});
    cases.push_back({.lines = 3,
                     .line_rows = count,
                     .columns = columns,
                     .depth = {2, depth + 1},
                     .output_gap = 3});
  }
  for (size_t count = 1; count <= columns + 1; ++count) {
    cases.push_back(
        {.line_rows = rows, .columns = count, .depth = {1, depth}, .output_gap = count % 2});
  }
  for (size_t length = 1; length <= 2 * depth + 1; ++length) {
    cases.push_back(
        {.line_rows = rows + 1, .columns = 2 * columns + 1, .depth = {1 + length % 3, length}});
  }
  cases.push_back(
      {.lines = 2, .line_rows = 3 * rows + 1, .columns = 2 * columns, .depth = {1, depth}});
  cases.push_back({.line_rows = rows, .columns = 2 * columns, .depth = {1, 131}});
  cases.push_back({.line_rows = 1, .columns = 5, .depth = {2, 300}});
  Random random;
  for (const Case& test : cases) {
    if (!test.depth.Suits(subject.tile)) continue;
    ASSERT_NO_FATAL_FAILURE(Check(subject, test, random));
  }
}

}  // namespace

void CheckKernel(const Qs8GemmKernel& kernel) {
  CheckEdges({kernel.run, kernel.tile, Arithmetic::kQuantized, kernel.info.requantization});
}

void CheckKernel(const F32GemmKernel& kernel) {
  CheckEdges({kernel.run, kernel.tile, Arithmetic::kFloat});
}

void CheckKernel(const HybridGemmKernel& kernel) {
  CheckEdges({kernel.run, kernel.tile, Arithmetic::kHybrid});
}

}  // namespace kernsmith::testing
