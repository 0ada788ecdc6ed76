// Assertions on statuses and arrays.
#pragma once

#include <gtest/gtest.h>

#include <cstddef>

#include "kernsmith/status.h"

namespace kernsmith::testing {

// EXPECT_TRUE(IsOk(...)) prints the message of a failure.
::testing::AssertionResult IsOk(const Status& status);
template <class T>
::testing::AssertionResult IsOk(const Result<T>& result) {
  return IsOk(result.status());
}

// EXPECT_TRUE(FailsWith(..., "stride")) wants a failure whose message holds that text.
::testing::AssertionResult FailsWith(const Status& status, const char* text);
template <class T>
::testing::AssertionResult FailsWith(const Result<T>& result, const char* text) {
  return FailsWith(result.status(), text);
}

// EXPECT_TRUE(SameElements(actual, expected)) prints the first difference.
template <class Actual, class Expected>
::testing::AssertionResult SameElements(const Actual& actual, const Expected& expected) {
  if (actual.size() != expected.size()) {
    return ::testing::AssertionFailure() << actual.size() << " elements, not " << expected.size();
  }
  for (size_t i = 0; i < actual.size(); ++i) {
    if (actual[i] != expected[i]) {
      return ::testing::AssertionFailure()
             << "element " << i << " is " << +actual[i] << ", not " << +expected[i];
    }
  }
  return ::testing::AssertionSuccess();
}

}  // namespace kernsmith::testing
