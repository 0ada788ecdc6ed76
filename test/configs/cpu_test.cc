// Detection and selection, on invented CPUs.

#include "src/configs/cpu.h"

#include <gtest/gtest.h>

#include "src/configs/feature_words.h"
#include "src/configs/kernel_choice.h"
#include "src/operators/gemm/gemm_convolution.h"
#include "test/harness/expect.h"

namespace kernsmith::testing {
namespace {

#ifdef __x86_64__
TEST(Detection, NeedsTheOperatingSystemToEnableTheRegisters) {
  FeatureWords words = {.cpuid_7_1_eax = 0, .cpuid_80000001_ecx = 0};  // The rest are all ones.
  words.xcr0 = 0xE7;
  EXPECT_TRUE(Cpu{IsasFrom(words, 0)}.Has(Isa::kAvx512vnni));
  words.xcr0 = 0x07;
  EXPECT_EQ(IsasFrom(words, 0), Cpu::With(Isa::kAvx2).isas);
  words.xcr0 = 0x03;
  EXPECT_EQ(IsasFrom(words, 0), Cpu::With(Isa::kSse41).isas);
}

TEST(Detection, NeedsPermissionForAmx) {
  EXPECT_TRUE(Cpu{IsasFrom({})}.Has(Isa::kAmx));
  const Cpu refused = {IsasFrom({.xstate_permitted = 0xE7})};
  EXPECT_TRUE(refused.Has(Isa::kAvx512vbmi) && !refused.Has(Isa::kAmx));
}

TEST(Detection, AVetoRemovesAnIsaAndAllThatImplyIt) {
  const Cpu cpu = {IsasFrom({}, IsaBit(Isa::kAvx2), /*vetoed=*/IsaBit(Isa::kAvx2))};
  EXPECT_TRUE(cpu.Has(Isa::kAvx));
  EXPECT_FALSE(cpu.Has(Isa::kAvx2) || cpu.Has(Isa::kAvx512skx));
}

TEST(Detection, WithNoFeaturesLeavesTheBaseline) {
  EXPECT_EQ(IsasFrom({.cpuid_1_ecx = 0}, 0), Cpu::With(Isa::kSse2).isas);
}
#endif

TEST(Detection, GivesAnUnknownCoreTheNearestCosts) {
  const auto table = [](const char* core, Isa isa) {
    return Describe(NearestMicroarchitecture(core, Cpu::With(isa).isas)).name;
  };
  EXPECT_STREQ(table("intel-6-207", Isa::kAvx2), "sapphire_rapids");
  EXPECT_STREQ(table("intel-6-20", Isa::kAvx2), "ice_lake");
  EXPECT_STREQ(table("intel-19-1", Isa::kAmx), "sapphire_rapids");
  EXPECT_STREQ(table("amd-26-2", Isa::kAvx512vbmi), "zen");
  EXPECT_STREQ(table("other-7-1", Isa::kAvx2), "zen");
  EXPECT_STREQ(table("arm-41-d05", Isa::kNeondot), "cortex_a55");
  EXPECT_STREQ(table("arm-c0-ac3", Isa::kNeondot), "neoverse_n1");
  EXPECT_STREQ(table("arm-61", Isa::kNeoni8mm), "neoverse_v2");
}

TEST(Selection, StaysWithinTheCpuAndTheMode) {
  for (const IsaInfo& info : kIsas) {
    if ((kBuiltIsas & IsaBit(info.isa)) == 0) continue;
    for (const Requantization mode :
         {Requantization::kFp32, Requantization::kRndnu, Requantization::kTflite}) {
      const Cpu cpu = Cpu::With(info.isa);
      const KernelInfo& kernel = *TypicalGemmKernel(Arithmetic::kQuantized, {cpu, mode}).info;
      EXPECT_TRUE(cpu.Has(kernel.isa)) << kernel.name << " on " << info.name;
      EXPECT_EQ(kernel.requantization, mode) << kernel.name;
      if (cpu.Has(Isa::kSse2) || cpu.Has(Isa::kNeon) || cpu.Has(Isa::kRvv) ||
          cpu.Has(Isa::kWasmsimd)) {
        EXPECT_NE(kernel.isa, Isa::kScalar) << info.name;
      }
    }
  }
}

TEST(Selection, ExplainsWhyAKernelCannotBeForced) {
  const KernelInfo& best = *TypicalGemmKernel(Arithmetic::kQuantized, {DetectedCpu()}).info;
  const KernelInfo* const list[] = {&best};
  const KernelList families[] = {list};
  EXPECT_EQ(ResolveChoice({.kernel = best.name}, families)->forced, &best);
  EXPECT_TRUE(FailsWith(ResolveChoice({.kernel = "nope"}, families), "unknown kernel 'nope'"));
  EXPECT_TRUE(
      FailsWith(ResolveChoice({.max_isa = "scalar", .kernel = best.name}, families), "cap"));
  EXPECT_TRUE(FailsWith(
      ResolveChoice({.requantization = Requantization::kRndnu, .kernel = best.name}, families),
      "needs requantization fp32"));
  EXPECT_TRUE(FailsWith(ResolveChoice({.max_isa = "mmx"}, families), "unknown ISA 'mmx'"));
}

}  // namespace
}  // namespace kernsmith::testing
