#include "src/operators/lowbit/product.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "kernsmith/executor.h"
#include "src/base/random.h"
#include "src/generated/isas.h"
#include "test/harness/expect.h"
#include "test/harness/guarded_buffer.h"
#include "test/reference/lowbit/lowbit.h"

namespace kernsmith::testing {
namespace {

using reference::LowbitMatrix;

// Runs the tasks of three workers one after another.
class ThreeWorkers final : public Executor {
 public:
  size_t concurrency() const override { return 3; }
  void Run(size_t tasks, Task task, void* context) override {
    for (size_t i = tasks; i-- > 0;) task(context, i);
  }
};

std::vector<KernelChoice> EachIsa() {
  std::vector<KernelChoice> choices;
  for (const IsaInfo& info : kIsas) {
    if (DetectedCpu().Has(info.isa)) choices.push_back({.cpu = DetectedCpu().CappedAt(info.isa)});
  }
  return choices;
}

Result<LowbitProduct> Pack(const LowbitMatrix& matrix, const KernelChoice& choice) {
  const GuardedBuffer<uint8_t> codes(matrix.Bytes(), Guard::kAfter);
  const DataType type = matrix.bits == 8   ? DataType::kInt8
                        : matrix.bits == 4 ? DataType::kInt4
                                           : DataType::kInt2;
  return LowbitProduct::Pack({.type = type,
                              .columns = matrix.columns,
                              .depth = matrix.depth,
                              .codes = codes.data(),
                              .scales = matrix.scales,
                              .block = matrix.block},
                             choice);
}

std::vector<float> Multiply(const LowbitProduct& product, const std::vector<float>& rows,
                            LowbitOperands operands = {}, Executor* executor = nullptr) {
  operands.rows = rows.size() / product.depth();
  const GuardedBuffer<float> input(rows, Guard::kAfter);
  const GuardedBuffer<float> output(operands.rows * product.columns(), Guard::kAfter);
  operands.input = input.data();
  operands.input_stride = product.depth();
  operands.output = output.data();
  operands.output_stride = product.columns();
  Scheduler scheduler(executor, /*least_cost_per_worker=*/1e-6);
  EXPECT_TRUE(IsOk(scheduler.Reserve(product.scratch_bytes(operands.rows))));
  product.Multiply(operands, scheduler);
  return output.ToVector();
}

LowbitMatrix DrawWeights(Random& random, size_t round) {
  const size_t columns = random.Int<size_t>(1, 70);
  if (round % 4 == 3) {
    const auto block = random.Pick<size_t>({32, 128});
    return LowbitMatrix::Draw(random, 4, columns, block * random.Int<size_t>(1, 3), block);
  }
  return LowbitMatrix::Draw(random, 8 >> (round % 4), columns, random.Int<size_t>(1, 130), 0);
}

TEST(LowbitProduct, AgreesWithTheExactProductOfTheCodes) {
  Random random;
  for (size_t round = 0; round < 24; ++round) {
    const LowbitMatrix weights = DrawWeights(random, round);
    const size_t rows = random.Int<size_t>(1, 11), depth = weights.depth;
    const std::vector<float> input = random.Floats(rows * depth, random.Pick({-3.0F, 0.0F}), 2);
    const std::vector<float> bias = random.Floats(weights.columns, -1, 1);
    const LowbitOperands operands = {.addend = bias.data(), .symmetric = round % 3 == 0, .min = -4};
    std::vector<reference::ExactDot> exact;
    for (size_t m = 0; m < rows; ++m) {
      const auto row = reference::QuantizeRow({&input[m * depth], depth}, operands.symmetric);
      for (size_t n = 0; n < weights.columns; ++n) exact.push_back(ExactLowbitDot(row, weights, n));
    }
    for (const KernelChoice& choice : EachIsa()) {
      const Result<LowbitProduct> product = Pack(weights, choice);
      ASSERT_TRUE(IsOk(product));
      const std::vector<float> output = Multiply(*product, input, operands);
      for (size_t i = 0; i < output.size(); ++i) {
        ASSERT_NEAR(output[i], std::max(exact[i].value + bias[i % bias.size()], -4.0),
                    2e-6 * (exact[i].magnitude + 1))
            << product->kernel(rows).info.name << ", round " << round;
      }
    }
  }
}

TEST(LowbitProduct, ARowDependsNeitherOnOtherRowsNorOnThreads) {
  Random random;
  ThreeWorkers workers;
  for (size_t round = 0; round < 12; ++round) {
    const LowbitMatrix weights = DrawWeights(random, round);
    const Result<LowbitProduct> product = Pack(weights, {.cpu = DetectedCpu()});
    ASSERT_TRUE(IsOk(product));
    const size_t rows = round < 4 ? 1 : round < 8 ? 7 : product->band_rows() + 5;
    std::vector<float> input, alone;
    for (size_t m = 0; m < rows; ++m) {
      const std::vector<float> row = random.Floats(weights.depth, -1, random.Float(0, 9));
      const std::vector<float> result = Multiply(*product, row);
      input.insert(input.end(), row.begin(), row.end());
      alone.insert(alone.end(), result.begin(), result.end());
    }
    EXPECT_TRUE(SameElements(Multiply(*product, input), alone)) << round;
    EXPECT_TRUE(SameElements(Multiply(*product, input, {}, &workers), alone)) << round;
  }
}

TEST(LowbitProduct, DeepSumsDoNotOverflow) {
  constexpr size_t kDepth = 140001;
  LowbitMatrix weights = {8, 2, kDepth, 0, std::vector<int32_t>(2 * kDepth, -128), {1, 1}};
  // The second column's slices cancel, so only their total may be clamped.
  std::fill(weights.codes.begin() + kDepth, weights.codes.end(), 64);
  std::fill_n(weights.codes.begin() + kDepth, kDepth / 2, -64);
  const Result<LowbitProduct> product = Pack(weights, {.cpu = DetectedCpu()});
  ASSERT_TRUE(IsOk(product));
  const std::vector<float> ones(kDepth, 1);
  EXPECT_NEAR(Multiply(*product, ones)[0], -128.0 * kDepth, 20);
  EXPECT_NEAR(Multiply(*product, ones, {.min = 0})[1], 64, 2);
}

TEST(LowbitProduct, ARowThatIsNotFiniteSpoilsOnlyItself) {
  Random random;
  const Result<LowbitProduct> product =
      Pack(LowbitMatrix::Draw(random, 4, 3, 32, 32), {.cpu = DetectedCpu()});
  ASSERT_TRUE(IsOk(product));
  std::vector<float> input(size_t{3} * 32);
  input[5] = NAN;
  input[70] = -INFINITY;
  const std::vector<float> output = Multiply(*product, input);
  for (size_t i = 0; i < output.size(); ++i) {
    EXPECT_TRUE(i / 3 == 1 ? output[i] == 0 : std::isnan(output[i])) << i;
  }
}

TEST(LowbitProduct, TakesABatchOfTransposedMatrices) {
  constexpr size_t kColumns = 5, kDepth = 7;
  Random random;
  const LowbitMatrix both = LowbitMatrix::Draw(random, 4, 2 * kColumns, kDepth, 0);
  LowbitMatrix transposed = both;
  for (size_t i = 0; i < both.codes.size(); ++i) {
    const size_t matrix = i / kDepth / kColumns, n = i / kDepth % kColumns, k = i % kDepth;
    transposed.codes[(matrix * kDepth + k) * kColumns + n] = both.codes[i];
  }
  const std::vector<uint8_t> codes = transposed.Bytes();
  const KernelChoice choice = {.cpu = DetectedCpu()};
  const Result<LowbitProduct> batch = LowbitProduct::Pack(
      {DataType::kInt4, 2, kColumns, kDepth, codes.data(), true, both.scales}, choice);
  const Result<LowbitProduct> wide = Pack(both, choice);
  ASSERT_TRUE(IsOk(batch) && IsOk(wide));
  const std::vector<float> row = random.Floats(kDepth, -1, 1);
  const std::vector<float> expected = Multiply(*wide, row);
  for (size_t matrix = 0; matrix < 2; ++matrix) {
    EXPECT_TRUE(SameElements(Multiply(*batch, row, {.matrix = matrix}),
                             std::span(&expected[matrix * kColumns], kColumns)));
  }
}

TEST(LowbitProduct, RefusesWhatItCannotHold) {
  const std::vector<int8_t> codes(96);
  const auto pack = [&](DataType type, size_t columns, size_t depth, size_t block,
                        const std::vector<float>& scales) {
    return LowbitProduct::Pack({type, 1, columns, depth, codes.data(), false, scales, block}, {});
  };
  EXPECT_TRUE(FailsWith(pack(DataType::kInt16, 1, 1, 0, {1}), "int16"));
  EXPECT_TRUE(FailsWith(pack(DataType::kInt8, 2, 0, 0, {1}), "depth 0"));
  EXPECT_TRUE(FailsWith(pack(DataType::kInt8, 3, 1, 0, {1, 1}), "2 scales"));
  EXPECT_TRUE(FailsWith(pack(DataType::kInt8, 2, 1, 0, {1, NAN}), "scale is"));
  EXPECT_TRUE(FailsWith(pack(DataType::kInt8, 1, 32, 32, {1}), "only int4"));
  EXPECT_TRUE(FailsWith(pack(DataType::kInt4, 1, 32, 16, {1, 1}), "multiple of 32"));
  EXPECT_TRUE(FailsWith(pack(DataType::kInt4, 1, 96, 32, {1, 1}), "3 blocks"));
  for (const float scale : {NAN, 70000.0F, 1e-7F}) {
    EXPECT_TRUE(FailsWith(pack(DataType::kInt4, 1, 32, 32, {scale}), "float16 cannot hold"));
  }
}

}  // namespace
}  // namespace kernsmith::testing
