#include "src/kernels/pooling/pool.h"

#include <vector>

#include "bench/harness/harness.h"
#include "src/base/text.h"

namespace kernsmith::bench {
namespace {

// One row of windows that do not overlap.
struct Problem {
  size_t window;
  size_t pixels;
  size_t channels;
};

void Time(const PoolKernel& kernel, Problem problem, benchmark::State& state) {
  const bool floats = kernel.operation == PoolOperation::kAverageFloats ||
                      kernel.operation == PoolOperation::kMaxFloats;
  const size_t outputs = problem.pixels * problem.channels;
  const size_t inputs = outputs * problem.window * problem.window;
  std::vector<float> input(inputs), output(outputs);
  const PoolArgs args{
      .input = input.data(),
      .output = output.data(),
      .channels = problem.channels,
      .pixels = problem.pixels,
      .pixel_stride = problem.window * problem.channels,
      .rows = problem.window,
      .row_stride = problem.window * outputs,
      .columns = problem.window,
      .column_stride = problem.channels,
      .floats = {.scale = 0.25f, .min = 0, .max = 6},
      .codes = {.max = 255, .multiplier = 1 << 30, .right_shift = 5},
  };
  for (auto _ : state) kernel.run(args);
  ReportWork(state, inputs, (inputs + outputs) * (floats ? sizeof(float) : 1));
}

}  // namespace

void RegisterBenchmarks(const PoolKernel& kernel) {
  for (const Problem problem : {Problem{7, 1, 1280}, {2, 56, 16}, {2, 32, 28}, {3, 18, 64}}) {
    Register(kernel.info,
             Concat("window:", problem.window, "/pixels:", problem.pixels,
                    "/channels:", problem.channels),
             [&kernel, problem](benchmark::State& state) { Time(kernel, problem, state); });
  }
}

}  // namespace kernsmith::bench
