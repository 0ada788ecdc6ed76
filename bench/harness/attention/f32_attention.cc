#include "src/kernels/attention/f32_attention.h"

#include <string>
#include <vector>

#include "bench/harness/harness.h"
#include "src/base/buffer.h"
#include "src/base/random.h"

namespace kernsmith::bench {
namespace {

struct Problem {
  size_t keys;
  size_t depth;
  size_t heads;  // They lie side by side in the keys and values, and only one is timed.
  bool values_transposed;
};

void Time(benchmark::State& state, const F32AttentionKernel& kernel, const Problem& problem) {
  const auto [keys, depth, heads, values_transposed] = problem;
  const size_t count = kernel.pass == AttentionPass::kManyQueries ? 192 : 3;
  const bool summarizes = kernel.pass == AttentionPass::kSummarizeMask;
  const std::vector<float> key_data = Random().Floats(keys * depth * heads, -1, 1);
  const std::vector<float> value_data = Random(2).Floats(key_data.size(), -1, 1);
  const std::vector<float> inputs = Random(3).Floats(count * depth, -1, 1);
  std::vector<float> outputs(inputs.size());
  std::vector<uint8_t> summary(MaskSummaryBytes(keys));
  std::vector<AttentionQuery> queries(count);
  for (size_t i = 0; i < count; ++i) {
    queries[i] = {&inputs[i * depth], &outputs[i * depth], summarizes ? key_data.data() : nullptr,
                  summary.data()};
  }
  Result<Buffer> scratch =
      Buffer::Allocate(AttentionScratchFloats(kernel, count, depth, depth) * sizeof(float));
  if (!scratch.ok()) return Fail(state, scratch.status().message());
  const F32AttentionArgs args{queries.data(),
                              count,
                              keys,
                              {key_data.data(), depth, depth * heads, 1},
                              {value_data.data(), depth, values_transposed ? 1 : depth * heads,
                               values_transposed ? keys : 1},
                              0.125f,
                              scratch->data<float>()};
  for (auto _ : state) kernel.run(args);
  const auto scores = static_cast<double>(count * keys);
  const auto elements = static_cast<double>(summarizes ? count * keys : 2 * keys * depth);
  ReportWork(state, summarizes ? scores : 4 * scores * static_cast<double>(depth), 4 * elements);
}

}  // namespace

void RegisterBenchmarks(const F32AttentionKernel& kernel) {
  for (const Problem problem : {Problem{128, 32, 12, false}, Problem{335, 20, 40, false},
                                Problem{1500, 64, 6, false}, Problem{1024, 64, 1, true}}) {
    Register(kernel.info, std::to_string(problem.keys) + "x" + std::to_string(problem.depth),
             [&kernel, problem](benchmark::State& state) { Time(state, kernel, problem); });
  }
}

}  // namespace kernsmith::bench
