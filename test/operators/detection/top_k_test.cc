#include "src/operators/detection/top_k.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "test/harness/environment.h"
#include "test/operators/base/run_step.h"

namespace kernsmith::testing {
namespace {

template <class T>
std::vector<int32_t> TopIndices(DataType type, const std::vector<T>& values, size_t rows,
                                size_t k) {
  const size_t size = values.size() / rows;
  const StepResult step = PlanTopK({.type = type, .rows = rows, .size = size, .k = k}, {TestCpu()});
  const Guard guard = kBothGuards[k % 2];
  const GuardedBuffer<T> input(values, guard);
  const GuardedBuffer<T> largest(rows * k, guard);
  const GuardedBuffer<int32_t> indices(rows * k, guard);
  EXPECT_TRUE(IsOk(RunOnWorkers(**step, {input.data()}, {largest.data(), indices.data()}, 2)));
  for (size_t i = 0; i < rows * k; ++i) {
    const T expected = values.at(i / k * size + indices[i]);
    EXPECT_TRUE(largest[i] == expected || std::isnan(static_cast<double>(expected)));
  }
  return indices.ToVector();
}

template <class T>
void CheckAgainstASort(DataType type, int min, int max, T unit) {
  for (uint64_t seed = 0; seed < 40; ++seed) {
    Random random(seed);
    const size_t rows = random.Int(1, 3), size = random.Pick({1, 5, 40, 70, 1500});
    const size_t k = random.Pick<size_t>(
        {1, size, random.Int<size_t>(1, size), random.Int<size_t>(1, 1 + size / 20)});
    std::vector<T> values;
    for (const int value : random.Ints(rows * size, min, seed % 4 == 0 ? min + 2 : max))
      values.push_back(static_cast<T>(static_cast<T>(value) * unit));
    if (seed % 5 == 0) std::ranges::sort(values);

    std::vector<int32_t> expected, order(size);
    for (const T* row = values.data(); row != values.data() + values.size(); row += size) {
      std::iota(order.begin(), order.end(), 0);
      std::ranges::sort(
          order, [&](int32_t a, int32_t b) { return row[a] != row[b] ? row[a] > row[b] : a < b; });
      expected.insert(expected.end(), order.data(), order.data() + k);
    }
    ASSERT_EQ(TopIndices(type, values, rows, k), expected) << TypeName(type) << ", seed " << seed;
  }
}

TEST(TopKTest, IsTheStartOfAStableSort) {
  CheckAgainstASort<float>(DataType::kFloat32, -1000, 1000, 0.37f);
  CheckAgainstASort<int8_t>(DataType::kInt8, -128, 127, 1);
  CheckAgainstASort<uint8_t>(DataType::kUint8, 0, 255, 1);
  CheckAgainstASort<int16_t>(DataType::kInt16, INT16_MIN, INT16_MAX, 1);
  CheckAgainstASort<int32_t>(DataType::kInt32, INT32_MIN, INT32_MAX, 1);
  CheckAgainstASort<int64_t>(DataType::kInt64, -1000, 1000, int64_t{1} << 40);
}

TEST(TopKTest, NanIsLargestAndTheZerosAreEqual) {
  const std::vector<float> values = {-0.0f, INFINITY, 0.0f, -NAN, -INFINITY, NAN};
  EXPECT_EQ(TopIndices(DataType::kFloat32, values, 1, 6), (std::vector{3, 5, 1, 0, 2, 4}));
}

}  // namespace
}  // namespace kernsmith::testing
