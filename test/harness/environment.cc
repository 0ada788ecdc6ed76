#include "test/harness/environment.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <string_view>

namespace kernsmith::testing {
namespace {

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

}  // namespace kernsmith::testing
