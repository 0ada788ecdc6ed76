// Checks a kernel of the form kWindows, by forcing it on layers whose rows are several runs.

#include "src/kernels/gemm/gemm.h"

#include <vector>

#include "src/kernels/gemm/f32_gemm.h"
#include "src/kernels/gemm/qs16_gemm.h"
#include "src/kernels/gemm/qs8_gemm.h"
#include "src/operators/gemm/gemm_convolution.h"
#include "test/harness/environment.h"
#include "test/harness/expect.h"
#include "test/harness/gemm/random_layer.h"
#include "test/harness/guarded_buffer.h"

namespace kernsmith::testing {
namespace {

struct Case {
  size_t lines = 1;
  size_t line_rows;
  size_t columns;
  size_t runs = 1;
  size_t run_length;
  size_t groups = 1;  // Others leave gaps between a kernel's rows.
  bool has_tiny_caches = false;
};

// The layer is a vertical window over an image whose channels are one run.
void Check(const AnyGemmKernel& kernel, Arithmetic arithmetic, const Case& test, Random& random) {
  SCOPED_TRACE(::testing::Message()
               << test.lines << " x " << test.line_rows << " rows, " << test.groups << " x "
               << test.columns << " columns, " << test.runs << " runs of " << test.run_length);
  // With a stride, the lines do not join into one.
  const size_t stride = test.lines > 1 ? 2 : 1;
  const reference::ConvolutionShape shape = {
      .height = {.input = test.lines + test.runs - 1, .window = test.runs},
      .width = {.input = (test.line_rows - 1) * stride + 1, .stride = stride},
      .groups = test.groups,
      .group_inputs = test.run_length,
      .group_outputs = test.columns};
  KernelChoice choice = {.cpu = TestCpu().CappedAt(kernel.info->isa),
                         .requantization = kernel.info->requantization,
                         .forced = kernel.info};
  if (!kernel.info->requantizes) {
    choice.requantization = random.Pick({Requantization::kFp32, Requantization::kTflite});
  }
  if (test.has_tiny_caches) choice.cpu.l1_bytes = choice.cpu.l2_bytes = 256;
  const RandomLayer layer(random, shape, arithmetic, kernel.tile->input, choice.requantization,
                          kernel.tile->widens_right || random.Int(0, 1) == 0);
  const ConvolutionGeometry geometry = {shape.height.input, shape.width.input, test.lines,
                                        test.line_rows};
  const auto packed = PackGemmConvolution(layer.problem(), geometry, choice);
  ASSERT_TRUE(IsOk(packed));
  const auto plan = (*packed)->Plan(geometry);
  ASSERT_TRUE(IsOk(plan));
  ASSERT_EQ((*plan)->traits().kernel, kernel.info);

  const std::vector<uint8_t> input_bytes = layer.InputBytes((*packed)->input_type());
  for (const Guard guard : kBothGuards) {
    const GuardedBuffer<uint8_t> input(input_bytes, guard);
    const GuardedBuffer<uint8_t> output(shape.output_size() * layer.output_bytes(), guard);
    const GuardedBuffer<uint8_t> scratch((*plan)->traits().scratch_bytes, guard);
    (*plan)->Run({.input = input.data(),
                  .output = output.data(),
                  .row_end = test.lines,
                  .channel_end = shape.output_channels(),
                  .scratch = scratch.data()});
    ASSERT_TRUE(layer.Matches(output.data(), shape.output_channels()));
  }
}

void CheckEdges(const AnyGemmKernel& kernel, Arithmetic arithmetic) {
  const size_t rows = kernel.tile->rows;
  const size_t columns = kernel.tile->columns;
  const size_t depth = kernel.tile->depth;
  std::vector<Case> cases;
  for (size_t count = 1; count <= 2 * rows + 1; ++count) {
    cases.push_back({.line_rows = count, .columns = columns, .run_length = 2 * depth});
    cases.push_back(
        {.lines = 3, .line_rows = count, .columns = columns, .runs = 2, .run_length = depth + 1});
  }
  for (size_t count = 1; count <= columns + 1; ++count) {
    cases.push_back(
        {.line_rows = rows, .columns = count, .run_length = depth, .groups = 1 + count % 2});
  }
  // A float kernel is not taken for a run shorter than its step.
  for (size_t length = arithmetic == Arithmetic::kFloat ? depth : 1; length <= 2 * depth + 1;
       ++length) {
    cases.push_back({.line_rows = rows + 1,
                     .columns = 2 * columns + 1,
                     .runs = 1 + length % 3,
                     .run_length = length});
  }
  cases.push_back(
      {.lines = 2, .line_rows = 3 * rows + 1, .columns = 2 * columns, .run_length = depth});
  cases.push_back({.line_rows = 1, .columns = 5, .runs = 2, .run_length = 300});
  // Blocks of the depth and of the columns, with prefetching.
  cases.push_back(
      {.line_rows = rows + 1, .columns = columns + 3, .run_length = 131, .has_tiny_caches = true});
  Random random;
  for (const Case& test : cases) ASSERT_NO_FATAL_FAILURE(Check(kernel, arithmetic, test, random));
}

}  // namespace

void CheckKernel(const Qs8GemmKernel& kernel) { CheckEdges(kernel, Arithmetic::kQuantized); }
void CheckKernel(const Qs16GemmKernel& kernel) { CheckEdges(kernel, Arithmetic::kInt16); }
void CheckKernel(const F32GemmKernel& kernel) { CheckEdges(kernel, Arithmetic::kFloat); }

}  // namespace kernsmith::testing
