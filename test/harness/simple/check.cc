#include "test/harness/simple/check.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <deque>
#include <span>
#include <string>

#include "src/base/text.h"
#include "test/harness/guarded_buffer.h"

namespace kernsmith::testing {
namespace {

constexpr size_t kRounds = 150;

void ExpectNear(std::span<const float> actual, std::span<const float> expected, double tolerance) {
  double largest = 0;
  for (const float value : expected) {
    if (std::isfinite(value)) largest = std::max<double>(largest, std::abs(value));
  }
  for (size_t i = 0; i < actual.size(); ++i) {
    if (actual[i] == expected[i] || (std::isnan(actual[i]) && std::isnan(expected[i]))) continue;
    ASSERT_NEAR(actual[i], expected[i], tolerance * largest) << "element " << i;
  }
}

class GuardedCase final : public reference::Case {
 public:
  GuardedCase(size_t round, Guard guard) : Case(round), round_(round), guard_(guard) {}

  // The first size takes every value in turn.
  size_t Size(const char* name) override {
    const size_t size = sizes_.empty() ? round_ : Number<size_t>(1, 40);
    sizes_ += Concat(sizes_.empty() ? "" : ", ", name, " ", size);
    return size;
  }

  const std::string& sizes() const { return sizes_; }

  // Inputs are compared too, since a kernel must leave them alone.
  void ExpectSameAs(const GuardedCase& expected, double tolerance) const {
    for (size_t a = 0; a < arrays_.size(); ++a) {
      const ArrayInfo& info = arrays_[a].info;
      SCOPED_TRACE(info.name);
      const void *ours = arrays_[a].bytes.data(), *theirs = expected.arrays_[a].bytes.data();
      if (info.is_float) {
        ExpectNear({static_cast<const float*>(ours), info.count},
                   {static_cast<const float*>(theirs), info.count}, tolerance);
        continue;
      }
      const auto* first = static_cast<const uint8_t*>(ours);
      const auto* end = first + info.count * info.element_bytes;
      const auto* wrong = std::mismatch(first, end, static_cast<const uint8_t*>(theirs)).first;
      ASSERT_TRUE(wrong == end) << "element " << (wrong - first) / info.element_bytes << " differs";
    }
  }

 private:
  struct Held {
    Held(const ArrayInfo& info, Guard guard)
        : info(info), bytes(info.count * info.element_bytes, guard, {info.name, 0}) {}

    ArrayInfo info;
    GuardedBytes bytes;
  };

  void* Allocate(const ArrayInfo& array) override {
    return arrays_.emplace_back(array, guard_).bytes.data();
  }

  size_t round_;
  Guard guard_;
  std::string sizes_;
  std::deque<Held> arrays_;
};

}  // namespace

void CheckCases(const RunCase& kernel, const RunCase& reference, double tolerance) {
  for (size_t round = 1; round <= kRounds && !::testing::Test::HasFailure(); ++round) {
    GuardedCase expected(round, Guard::kAfter);
    reference(expected);
    SCOPED_TRACE(expected.sizes());
    for (const Guard guard : kBothGuards) {
      GuardedCase actual(round, guard);
      kernel(actual);
      actual.ExpectSameAs(expected, tolerance);
    }
  }
}

}  // namespace kernsmith::testing
