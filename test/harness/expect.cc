#include "test/harness/expect.h"

#include <string>

namespace kernsmith::testing {

::testing::AssertionResult IsOk(const Status& status) {
  if (status.ok()) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << status.message();
}

::testing::AssertionResult FailsWith(const Status& status, const char* text) {
  if (status.ok()) return ::testing::AssertionFailure() << "it succeeded";
  if (status.message().find(text) != std::string::npos) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << "it failed with: " << status.message();
}

}  // namespace kernsmith::testing
