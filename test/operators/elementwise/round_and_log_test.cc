#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "kernsmith/fixed_point_log.h"
#include "kernsmith/round.h"
#include "src/configs/select.h"
#include "src/generated/f32_round.h"
#include "src/generated/u32_vlog.h"
#include "src/operators/elementwise/kernel_functions.h"
#include "test/harness/environment.h"
#include "test/harness/expect.h"
#include "test/reference/elementwise/elementwise.h"

namespace kernsmith::testing {
namespace {

std::vector<float> Rounded(Rounding rounding) {
  std::vector<float> values = {0.5f, 2.5f, -1.5f, 3.7f, -0.3f};
  Round(rounding, values.size(), values.data(), values.data());
  return values;
}

TEST(Round, GoesInEachDirection) {
  EXPECT_TRUE(SameElements(Rounded(Rounding::kNearestEven), std::vector<float>{0, 2, -2, 4, 0}));
  EXPECT_TRUE(SameElements(Rounded(Rounding::kDown), std::vector<float>{0, 2, -2, 3, -1}));
  EXPECT_TRUE(SameElements(Rounded(Rounding::kUp), std::vector<float>{1, 3, -1, 4, 0}));
  EXPECT_TRUE(SameElements(Rounded(Rounding::kTowardZero), std::vector<float>{0, 2, -1, 3, 0}));
  EXPECT_TRUE(std::signbit(Rounded(Rounding::kUp).back()));
  Round(Rounding::kUp, 0, nullptr, nullptr);
}

TEST(Round, EveryCpuGetsAKernelThatItRuns) {
  for (const IsaInfo& isa : kIsas) {
    const Cpu cpu = Cpu::With(isa.isa);
    const F32RoundKernel& kernel =
        *KernelCast<F32RoundKernel>(FunctionOf(Rounding::kDown, {cpu}).kernel);
    EXPECT_TRUE(cpu.Has(kernel.info.isa) && kernel.rounding == Rounding::kDown) << isa.name;
  }
}

TEST(FixedPointLog, KeepsTheOriginalsDip) {
  const uint32_t input[] = {0, 14335, 14336};
  std::vector<uint16_t> output(3);
  ASSERT_TRUE(IsOk(FixedPointLog(3, input, 4, 16, output.data())));
  EXPECT_TRUE(SameElements(output, std::vector<uint16_t>{0, 198, 197}));
}

TEST(FixedPointLog, RefusesAShiftOf32) {
  EXPECT_TRUE(IsOk(FixedPointLog(0, nullptr, 31, 1, nullptr)));
  EXPECT_TRUE(FailsWith(FixedPointLog(0, nullptr, 32, 1, nullptr), "shift is 32"));
}

// Checking the reference too ties every variant to these values, and not just the shipped ones.
TEST(FixedPointLog, MatchesTheRecordedValues) {
  const std::string path = TestDataPath("vectors/u32_vlog.csv");
  if (path.empty()) return;
  std::FILE* file = std::fopen(path.c_str(), "r");
  ASSERT_NE(file, nullptr) << path;
  const std::vector<Isa> isas = TestIsas();
  const Cpu cpu = TestCpu();
  int rows = 0;
  for (char line[100]; std::fgets(line, sizeof(line), file) != nullptr;) {
    if (line[0] == 'x') continue;  // The heading.
    char* next = line;
    const auto field = [&next] {
      return static_cast<uint32_t>(std::strtoul(next + (*next == ','), &next, 10));
    };
    const uint32_t x = field(), shift = field(), scale = field(), expected = field();
    ++rows;
    EXPECT_EQ(reference::FixedPointLog(x, shift, scale), expected) << line;
    for (const Isa isa : isas) {
      uint16_t actual = 0;
      SelectKernel<U32VlogKernel>({.cpu = cpu.CappedAt(isa)}).run(1, &x, shift, scale, &actual);
      EXPECT_EQ(actual, expected) << Describe(isa).name << ": " << line;
    }
  }
  std::fclose(file);
  EXPECT_GT(rows, 1000);
}

}  // namespace
}  // namespace kernsmith::testing
