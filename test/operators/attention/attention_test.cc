#include "src/operators/attention/attention.h"

#include <cfloat>
#include <cstring>

#include "test/harness/reduce/floats.h"
#include "test/operators/base/run_step.h"
#include "test/reference/reduce/reduce.h"

namespace kernsmith::testing {
namespace {

// Q and the output are [position, head, depth], K is [group, key, depth], V is [group, depth, key],
// and the mask is [position, key].
TEST(Attention, GroupedHeadsOnAnyNumberOfThreads) {
  constexpr size_t kGroups = 2, kHeadsPerGroup = 3, kKeyCount = 300, kDepth = 12;
  constexpr size_t kPosition = kGroups * kHeadsPerGroup * kDepth, kCache = kKeyCount * kDepth;
  Random random;
  const auto keys = random.Floats(kGroups * kCache, -1, 1);
  const auto values = random.Floats(kGroups * kCache, -1, 1);
  for (const size_t positions : {1, 2, 3, 70}) {
    const auto queries = random.Floats(positions * kPosition, -2, 2);
    std::vector<float> mask(positions * kKeyCount);
    for (size_t i = 0; i < mask.size(); ++i) {
      mask[i] = i % kKeyCount > 220 + i / kKeyCount ? -0.7f * FLT_MAX : 0;
    }
    const AttentionProblem problem{
        .axes = {{kGroups, {kHeadsPerGroup * kDepth, kCache, kCache, 0, kHeadsPerGroup * kDepth}},
                 {kHeadsPerGroup, {kDepth, 0, 0, 0, kDepth}},
                 {positions, {kPosition, 0, 0, kKeyCount, kPosition}}},
        .key_count = kKeyCount,
        .keys = {nullptr, kDepth, kDepth, 1},
        .values = {nullptr, kDepth, 1, kKeyCount},
        .scale = 0.4f,
        .mask_rows = positions};
    const auto step = PlanAttention(problem, {.cpu = TestCpu()});
    const auto run = [&](size_t workers) {
      const GuardedBuffer<float> output(queries.size(), Guard::kAfter);
      EXPECT_TRUE(
          IsOk(RunOnWorkers(**step, {queries.data(), keys.data(), values.data(), mask.data()},
                            {output.data()}, workers)));
      return output.ToVector();
    };
    const std::vector<float> output = run(1);
    EXPECT_EQ(output, run(5));
    for (size_t start = 0; start < queries.size(); start += kDepth) {
      const size_t cache = start % kPosition / (kHeadsPerGroup * kDepth) * kCache;
      const auto expected = reference::Attend(
          &queries[start], kKeyCount, kDepth,
          [&](size_t key, size_t d) { return keys[cache + key * kDepth + d]; }, kDepth,
          [&](size_t key, size_t d) { return values[cache + d * kKeyCount + key]; }, problem.scale,
          &mask[start / kPosition * kKeyCount]);
      for (size_t d = 0; d < kDepth; ++d) ASSERT_TRUE(IsNear(output[start + d], expected[d], 2e-6));
    }
  }
}

}  // namespace
}  // namespace kernsmith::testing
