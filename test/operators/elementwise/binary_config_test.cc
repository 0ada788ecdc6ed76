#include "src/configs/binary_config.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

#include "src/base/quantization.h"
#include "src/base/random.h"
#include "src/operators/elementwise/kernel_functions.h"
#include "test/harness/environment.h"
#include "test/harness/expect.h"
#include "test/reference/elementwise/elementwise.h"

namespace kernsmith::testing {
namespace {

using enum BinaryOp;
using enum DataType;

constexpr BinaryOp kOps[] = {kAdd,     kSubtract,          kMultiply, kDivide, kMinimum,
                             kMaximum, kSquaredDifference, kCopySign, kPrelu};
constexpr Requantization kModes[] = {Requantization::kFp32, Requantization::kRndnu,
                                     Requantization::kTflite};

TEST(BinaryConfig, ExistsForWhateverHasAKernel) {
  int configs = 0;
  for (const BinaryOp op : kOps) {
    for (const DataType type : {kFloat32, kFloat16, kInt8, kUint8, kInt16, kInt32, kInt64}) {
      for (const Requantization mode : kModes) {
        const auto config = GetBinaryConfig(op, type, mode);
        const auto kernel = SelectBinaryKernel(op, type, {HostCpu(), mode});
        ASSERT_EQ(config.ok(), kernel.ok()) << config.status().message();
        if (!config.ok()) continue;
        ++configs;
        EXPECT_STREQ((*config)->kernel_name, (*kernel)->info.name);
        EXPECT_EQ((*config)->tile, (*kernel)->tile);
        EXPECT_EQ(*config, *GetBinaryConfig(op, type, mode));
      }
    }
  }
  EXPECT_EQ(configs, 3 * (9 + 7 + 8 + 8 + 1));
  EXPECT_TRUE(FailsWith(GetBinaryConfig(kCopySign, kFloat16), "no copy sign for float16"));
}

TEST(BinaryConfig, HoldsEachFormClampedAndNot) {
  const BinaryConfig& config = **GetBinaryConfig(kSubtract, kFloat32);
  const auto constants = config.initialize({.min = -5, .max = 5});
  ASSERT_TRUE(IsOk(constants));
  const auto gives = [&](BinaryFunction* function, const std::vector<float>& expected) {
    const float a[] = {1, 20, -30}, b[] = {4, 8, 2};
    std::vector<float> output(3);
    function(3, a, b, output.data(), *constants);
    return SameElements(output, expected);
  };
  EXPECT_TRUE(gives(config.unclamped.vector_vector, {-3, 12, -32}));
  EXPECT_TRUE(gives(config.unclamped.vector_scalar, {-3, 16, -34}));
  EXPECT_TRUE(gives(config.unclamped.scalar_vector, {-3, -7, -1}));
  EXPECT_TRUE(gives(config.clamped.vector_vector, {-3, 5, -5}));
  EXPECT_TRUE(gives(config.clamped.vector_scalar, {-3, 5, -5}));
  EXPECT_TRUE(gives(config.clamped.scalar_vector, {-3, -5, -1}));
}

TEST(BinaryConfig, SubtractsCodesWithTheKernelThatAdds) {
  const BinaryConfig& config = **GetBinaryConfig(kSubtract, kUint8);
  EXPECT_STREQ(config.kernel_name, (*GetBinaryConfig(kAdd, kUint8))->kernel_name);
  const auto constants = config.initialize({{kUint8, 1, 10}, {kUint8, 2, 0}, {kUint8, 1, 100}});
  ASSERT_TRUE(IsOk(constants));
  uint8_t a = 30, b = 7;
  config.unclamped.vector_vector(1, &a, &b, &a, *constants);
  EXPECT_EQ(a, 100 + 20 - 14);
  EXPECT_TRUE(FailsWith(config.initialize({}), "for uint8, not float32"));
}

TEST(BinaryConfig, EveryCpuGetsAKernelThatItRuns) {
  for (const IsaInfo& isa : kIsas) {
    for (const Requantization mode : kModes) {
      const KernelChoice choice = {Cpu::With(isa.isa), mode};
      const BinaryKernel& kernel = **SelectBinaryKernel(kAdd, kInt8, choice);
      EXPECT_TRUE(choice.Allows(kernel.info)) << isa.name;
      EXPECT_EQ(kernel.is_linear_sum, mode != Requantization::kTflite) << isa.name;
    }
  }
}

BinaryParams RandomFormats(Random& random, DataType type, int octaves) {
  const auto format = [&] {
    // Short mantissas make ties, and near ties once they are nudged.
    const float mantissa =
        random.Pick({random.Float(1, 2), random.Float(1, 2), 1.0f, 1.5f, 1.000002f});
    return Recode(
        {kInt8, std::ldexp(mantissa, random.Int(-octaves, octaves) - 4), random.Int(-128, 127)},
        type);
  };
  return {format(), format(), format()};
}

// The harness tries all pairs of codes at a few scales; this tries many scales.
TEST(QuantizedBinary, GivesTheSameRightBytesOnEveryIsaAtAnyScales) {
  Random random;
  const Cpu cpu = TestCpu();
  constexpr size_t kCount = 320;
  for (int trial = 0; trial < 1000; ++trial) {
    const BinaryOp op = random.Pick({kAdd, kAdd, kSubtract, kMultiply, kDivide, kMinimum, kMaximum,
                                     kSquaredDifference, kPrelu});
    const Requantization mode = kModes[trial % 3];
    const BinaryParams params = RandomFormats(random, kInt8, random.Pick({1, 4, 12, 30}));
    std::vector<int8_t> a = random.Ints<int8_t>(kCount, -128, 127);
    std::vector<int8_t> b = random.Ints<int8_t>(kCount, -128, 127);
    a[0] = a[1] = static_cast<int8_t>(params.a.zero_point);
    b[1] = b[2] = static_cast<int8_t>(params.b.zero_point);

    std::vector<int8_t> first, output(kCount);
    for (const Isa isa : TestIsas()) {
      const auto operation = BinaryFunctionOf(op, params, {cpu.CappedAt(isa), mode});
      ASSERT_TRUE(IsOk(operation));
      const void* operands[] = {a.data(), b.data()};
      operation->run(kCount, operands, 0, output.data());
      if (first.empty()) first = output;
      ASSERT_TRUE(SameElements(output, first)) << operation->kernel->name << ", trial " << trial;
    }
    for (size_t i = 0; i < kCount; ++i) {
      const int32_t expected = reference::BinaryCode(op, a[i], b[i], params, mode);
      if (std::abs(first[i] - expected) <= reference::CodeTolerance(op, mode)) continue;
      FAIL() << "trial " << trial << ", element " << i << ": " << +first[i] << ", not " << expected;
    }
  }
}

}  // namespace
}  // namespace kernsmith::testing
