#include "src/kernels/movement/copy.h"

#include <vector>

#include "bench/harness/harness.h"
#include "src/base/text.h"

namespace kernsmith::bench {

void RegisterBenchmarks(const CopyKernel& kernel) {
  // Float channels padded from 24 to 28, a photo's rows padded by a pixel, and RGB to RGBA.
  for (const CopyArgs& problem : {CopyArgs{.rows = 4096, .bytes = 96, .pad_after = 16},
                                  {.rows = 224, .bytes = 672, .pad_before = 3, .pad_after = 3},
                                  {.rows = 4096, .bytes = 3, .pad_after = 1}}) {
    const size_t padded = problem.pad_before + problem.bytes + problem.pad_after;
    Register(kernel.info, Concat(problem.rows, "x", problem.bytes, "/padded:", padded),
             [&kernel, problem, padded](benchmark::State& state) {
               std::vector<std::byte> input(problem.rows * problem.bytes),
                   output(problem.rows * padded);
               CopyArgs args = problem;
               args.input = input.data();
               args.output = output.data();
               args.input_stride = static_cast<ptrdiff_t>(problem.bytes);
               args.output_stride = static_cast<ptrdiff_t>(padded);
               for (auto _ : state) kernel.run(args);
               ReportWork(state, output.size(), input.size() + output.size());
             });
  }
}

}  // namespace kernsmith::bench
