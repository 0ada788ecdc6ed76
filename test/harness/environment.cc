#include "test/harness/environment.h"

#include <gtest/gtest.h>

#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace kernsmith::testing {
namespace {

#if defined(__aarch64__)
constexpr char kConfig[] = " --config=aarch64";
#elif defined(__arm__)
constexpr char kConfig[] = " --config=armv7";
#elif defined(__riscv)
constexpr char kConfig[] = " --config=riscv64";
#elif defined(__wasm__) && KERNSMITH_BUILDS_WASMRELAXED
constexpr char kConfig[] = " --config=wasm-relaxed";
#elif defined(__wasm__)
constexpr char kConfig[] = " --config=wasm";
#elif defined(_WIN32)
constexpr char kConfig[] = " --config=windows";
#else
constexpr char kConfig[] = "";
#endif

std::string_view Variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

void ReportMissingData() {
  constexpr char kReason[] = "no test data: KERNSMITH_TEST_DATA names no folder";
  if (Variable("CI") == "true") FAIL() << kReason;
  GTEST_SKIP() << kReason;
}

}  // namespace

Cpu TestCpu() {
  Cpu cpu = DetectedCpu();
  if (!Variable("KERNSMITH_TEST_ASSUME_ISAS").empty()) cpu.isas = kBuiltIsas;
  return cpu;
}

std::vector<Isa> TestIsas() {
  std::vector<Isa> isas;
  for (const IsaInfo& info : kIsas) {
    if (TestCpu().Has(info.isa)) isas.push_back(info.isa);
  }
  return isas;
}

std::string TestDataPath(const std::string& relative) {
  const std::string_view folder = Variable("KERNSMITH_TEST_DATA");
  if (!folder.empty()) return std::string(folder) + "/" + relative;
  ReportMissingData();
  return "";
}

void PrintRerunCommand() {
  const ::testing::TestInfo* test = ::testing::UnitTest::GetInstance()->current_test_info();
  const std::string target(Variable("TEST_TARGET"));
  if (test == nullptr || target.empty()) return;
  std::printf("To rerun: scripts/bazel test%s %s --test_arg=--gtest_filter=%s.%s\n", kConfig,
              target.c_str(), test->test_suite_name(), test->name());
  std::fflush(stdout);
}

}  // namespace kernsmith::testing
