// The steps that read indices as they run, between unmapped pages.

#include <gtest/gtest.h>

#include <cstdint>
#include <numeric>
#include <vector>

#include "src/operators/movement/dynamic_slice.h"
#include "src/operators/movement/gather.h"
#include "src/operators/movement/scatter.h"
#include "test/operators/base/run_step.h"

namespace kernsmith::testing {
namespace {

using Ints = std::vector<int32_t>;
constexpr DataType kInt32 = DataType::kInt32;

Ints Counting(size_t count) {
  Ints values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

// Of up to four inputs.
Result<Ints> RunOn(const StepResult& step, std::vector<Ints> inputs, size_t count) {
  if (!step.ok()) return step.status();
  inputs.resize(4);
  Ints result;
  for (const Guard guard : kBothGuards) {
    const GuardedBuffer<int32_t> a(inputs[0], guard), b(inputs[1], guard), c(inputs[2], guard),
        d(inputs[3], guard), output(count, guard);
    const Status status = RunOnWorkers(**step, {a.data(), b.data(), c.data(), d.data()},
                                       {output.data()}, guard == Guard::kBefore ? 1 : 3);
    if (!status.ok()) return status;
    if (guard == Guard::kAfter) {
      EXPECT_TRUE(SameElements(output, result));
    }
    result = output.ToVector();
  }
  return result;
}

void ExpectOutput(const StepResult& step, const std::vector<Ints>& inputs, const Ints& expected) {
  const Result<Ints> actual = RunOn(step, inputs, expected.size());
  ASSERT_TRUE(IsOk(actual));
  EXPECT_TRUE(SameElements(*actual, expected));
}

TEST(Gather, AnyBatchesRowsAndDepth) {
  Random random;
  for (int trial = 0; trial < 150; ++trial) {
    SCOPED_TRACE(trial);
    const GatherProblem problem = {.batches = random.Int<size_t>(1, 3),
                                   .outer = random.Pick<size_t>({0, 1, 1, 2, 5}),
                                   .indexed = random.Ints<size_t>(random.Int<size_t>(0, 3), 1, 4),
                                   .inner = random.Pick<size_t>({0, 1, 3, 20}),
                                   .count = random.Pick<size_t>({0, 1, 7, 300}),
                                   .type = kInt32,
                                   .index_type = kInt32};
    Ints indices;
    std::vector<size_t> picked;
    for (size_t i = 0; i < problem.batches * problem.count; ++i) {
      size_t slice = 0;
      for (const size_t size : problem.indexed) {
        indices.push_back(random.Int(0, static_cast<int32_t>(size) - 1));
        slice = slice * size + indices.back();
      }
      picked.push_back(slice);
    }
    const size_t slices = SaturatingProduct(problem.indexed),
                 rows = problem.batches * problem.outer;
    Ints expected(rows * problem.count * problem.inner);
    for (size_t i = 0; i < expected.size(); ++i) {
      const size_t run = i / problem.inner, row = run / problem.count;
      const size_t slice = picked[row / problem.outer * problem.count + run % problem.count];
      expected[i] =
          static_cast<int32_t>((row * slices + slice) * problem.inner + i % problem.inner);
    }
    ExpectOutput(PlanGather(problem, AnyChoice(random)),
                 {Counting(rows * slices * problem.inner), indices}, expected);
  }
}

TEST(Indices, OutOfRangeFailTheRun) {
  const StepResult gather =
      PlanGather({.indexed = {2, 3}, .count = 1, .type = kInt32, .index_type = kInt32}, {});
  const ScatterProblem scatter = {{2, 3}, 2, 1, kInt32, kInt32};
  const StepResult slice = PlanDynamicSlice({{2, 3}, {1, 1}, kInt32, kInt32}, {});
  for (const Ints& index : {Ints{2, 0}, {0, 3}, {1, -1}, {INT32_MIN, 0}, {0, INT32_MAX}}) {
    EXPECT_TRUE(FailsWith(RunOn(gather, {Counting(6), index}, 1), "out of range"));
    EXPECT_TRUE(FailsWith(RunOn(slice, {Counting(6), index}, 1), "out of range"));
    EXPECT_TRUE(FailsWith(RunOn(PlanScatterAdd(scatter), {index, {1}}, 6), "out of range"));
    EXPECT_TRUE(
        FailsWith(RunOn(PlanScatter(scatter, true, {}), {index, {}, {1}, {0}}, 6), "out of range"));
  }
}

TEST(Indices, AreNotCutTo32Bits) {
  const StepResult gather =
      PlanGather({.indexed = {2}, .count = 1, .type = kInt32, .index_type = DataType::kInt64}, {});
  const int32_t values[2] = {};
  const int64_t index = int64_t{1} << 32;
  int32_t output = 0;
  EXPECT_TRUE(FailsWith(RunOnWorkers(**gather, {values, &index}, {&output}, 1), "4294967296"));
}

TEST(Scatter, AddsOrOverwritesRepeats) {
  const ScatterProblem problem = {{3, 2}, 1, 3, kInt32, kInt32};
  const Ints indices = {2, 0, 2}, values = {1, 2, 3, 4, 5, INT32_MAX};
  ExpectOutput(PlanScatterAdd(problem), {indices, values}, {3, 4, 0, 0, 6, INT32_MIN + 1});
  ExpectOutput(PlanScatter(problem, false, {}), {indices, {}, values, {9}},
               {3, 4, 9, 9, 5, INT32_MAX});
}

TEST(OneHot, MarksNothingForAnIndexOutOfRange) {
  ExpectOutput(PlanOneHot({2, 3, 2}, kInt32, kInt32, {}), {{2, -1, 3, 0}, {}, {7}, {1}},
               {1, 1, 1, 1, 7, 1, 1, 7, 1, 1, 1, 1});
}

TEST(ReverseSequence, EitherAxisFirst) {
  ExpectOutput(PlanReverseSequence({2, 3}, 0, 1, kInt32, kInt32, {}), {Counting(6), {3, 2}},
               {2, 1, 0, 4, 3, 5});
  const StepResult step = PlanReverseSequence({3, 2}, 1, 0, kInt32, kInt32, {});
  ExpectOutput(step, {Counting(6), {0, 3}}, {0, 5, 2, 3, 4, 1});
  EXPECT_TRUE(FailsWith(RunOn(step, {Counting(6), {4, 0}}, 6), "out of range"));
  EXPECT_TRUE(FailsWith(RunOn(step, {Counting(6), {0, -1}}, 6), "out of range"));
}

TEST(DynamicSlice, ReadsAnyBox) {
  const StepResult step = PlanDynamicSlice({{3, 3}, {2, 2}, kInt32, kInt32}, {});
  ExpectOutput(step, {Counting(9), {0, 1}}, {1, 2, 4, 5});
  ExpectOutput(step, {Counting(9), {1, 0}}, {3, 4, 6, 7});
}

TEST(DynamicUpdate, ClampsItsStartAndWorksInPlace) {
  const StepResult step = PlanDynamicUpdate({{2, 3}, {1, 2}, kInt32, kInt32}, {});
  const Ints update = {8, 9}, start = {INT32_MIN, 5}, expected = {0, 8, 9, 3, 4, 5};
  ExpectOutput(step, {Counting(6), update, start}, expected);

  Ints cache = Counting(6);
  ASSERT_TRUE((*step)->MayOverwrite(0));
  ASSERT_TRUE(
      IsOk(RunOnWorkers(**step, {cache.data(), update.data(), start.data()}, {cache.data()}, 2)));
  EXPECT_TRUE(SameElements(cache, expected));
}

}  // namespace
}  // namespace kernsmith::testing
