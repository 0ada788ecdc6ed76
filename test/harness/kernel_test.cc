#include "test/harness/kernel_test.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <cstring>

#include "test/harness/environment.h"

namespace kernsmith::testing {
namespace {

// The ISA that the CPU must have: the kernel's own, or the one that stands in for it.
Isa NeededIsa(const KernelInfo& kernel) {
  const char* stand_in = std::getenv("KERNSMITH_TEST_STAND_IN");
  for (const IsaInfo& info : kIsas) {
    if (stand_in != nullptr && std::strcmp(stand_in, info.name) == 0) return info.isa;
  }
  return kernel.isa;
}

struct KernelCase {
  const KernelInfo* kernel;
  ErasedCheck check;
  void (*call)(ErasedCheck, const KernelInfo&);
};

class KernelTest : public ::testing::Test {
 public:
  explicit KernelTest(KernelCase test) : test_(test) {}

  void TestBody() override {
    const Isa isa = NeededIsa(*test_.kernel);
    if (!TestCpu().Has(isa)) GTEST_SKIP() << "this CPU lacks " << Describe(isa).name;
    test_.call(test_.check, *test_.kernel);
  }

 private:
  KernelCase test_;
};

}  // namespace

void RegisterErased(const KernelInfo& info, ErasedCheck check,
                    void (*call)(ErasedCheck, const KernelInfo&)) {
  ::testing::RegisterTest(info.family, info.name, nullptr, nullptr, __FILE__, __LINE__,
                          [test = KernelCase{&info, check, call}] { return new KernelTest(test); });
}

}  // namespace kernsmith::testing

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  kernsmith::testing::RegisterKernelTests();
  return RUN_ALL_TESTS();
}
