#include "test/harness/kernel_test.h"

#include <gtest/gtest.h>

#include <cstdio>
#include <map>

#include "test/harness/environment.h"

namespace kernsmith::testing {
namespace {

struct KernelCase {
  const KernelInfo* kernel;
  Isa runs_on;
  ErasedCheck check;
  void (*call)(ErasedCheck, const KernelInfo&);
};

std::map<Isa, int>& SkippedByIsa() {
  static std::map<Isa, int> counts;
  return counts;
}

void ReportSkipped() {
  for (const auto& [isa, count] : SkippedByIsa()) {
    std::printf("Skipped %d kernels, since this CPU lacks %s.\n", count, Describe(isa).name);
  }
#if defined(__x86_64__)
  if (!SkippedByIsa().empty()) {
    std::puts("To run the shipped ones here, add _stand_in to the name of this test.");
  }
#endif
}

class KernelTest : public ::testing::Test {
 public:
  explicit KernelTest(KernelCase test) : test_(test) {}

  void TestBody() override {
    if (!TestCpu().Has(test_.runs_on)) {
      ++SkippedByIsa()[test_.runs_on];
      GTEST_SKIP() << "this CPU lacks " << Describe(test_.runs_on).name;
    }
    test_.call(test_.check, *test_.kernel);
    if (HasFailure()) PrintRerunCommand();
  }

 private:
  KernelCase test_;
};

}  // namespace

void RegisterErased(const KernelInfo& info, Isa runs_on, ErasedCheck check,
                    void (*call)(ErasedCheck, const KernelInfo&)) {
  ::testing::RegisterTest(
      info.family, info.name, nullptr, nullptr, __FILE__, __LINE__,
      [test = KernelCase{&info, runs_on, check, call}] { return new KernelTest(test); });
}

}  // namespace kernsmith::testing

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  kernsmith::testing::RegisterKernelTests();
  const int status = RUN_ALL_TESTS();
  kernsmith::testing::ReportSkipped();
  return status;
}
