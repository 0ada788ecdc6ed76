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
  using enum PoolOperation;
  const PoolOperation operation = kernel.operation;
  const double element_bytes = operation == kAverageCodes || operation == kMaxCodes     ? 1
                               : operation == kAverageShorts || operation == kMaxShorts ? 2
                                                                                        : 4;
  const size_t outputs = problem.pixels * problem.channels;
  const size_t inputs = outputs * problem.window * problem.window;
  std::vector<float> input(inputs), output(outputs), places(outputs);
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
      .places = {.output = places.data(), .row_step = problem.window},
  };
  for (auto _ : state) kernel.run(args);
  ReportWork(state, inputs, static_cast<double>(inputs + outputs) * element_bytes);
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
