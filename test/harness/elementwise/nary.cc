// Checks a kernel at every length round its tile, and on all pairs of awkward values.
#include "src/kernels/elementwise/nary.h"

#include <gtest/gtest.h>

#include <cfloat>
#include <cmath>
#include <cstdint>
#include <vector>

#include "src/base/random.h"
#include "test/harness/elementwise/awkward_values.h"
#include "test/harness/guarded_buffer.h"

namespace kernsmith::testing {
namespace {

double Expected(NaryOperation operation, double a, double b) {
  switch (operation) {
    case NaryOperation::kEqual:
      return a == b ? 1 : 0;
    case NaryOperation::kNotEqual:
      return a != b ? 1 : 0;
    case NaryOperation::kLess:
      return a < b ? 1 : 0;
    case NaryOperation::kLessEqual:
      return a <= b ? 1 : 0;
    case NaryOperation::kPow:
      return std::pow(a, b);
    default:
      return std::atan2(a, b);
  }
}

// Just over half an epsilon for a power, so that one which a float can hold must be exact.
bool IsClose(NaryOperation operation, double actual, double expected) {
  if (std::isnan(expected)) return std::isnan(actual);
  if (std::signbit(actual) != std::signbit(expected)) return false;
  if (std::fabs(expected) > FLT_MAX) return std::fabs(actual) >= FLT_MAX;
  const double epsilons = operation == NaryOperation::kPow ? 0.501 : 2;
  return std::fabs(actual - expected) <= epsilons * FLT_EPSILON * std::fabs(expected) + FLT_MIN;
}

template <class Output>
void CheckPairs(const NaryKernel& kernel, const std::vector<float>& a,
                const std::vector<float>& b) {
  for (const Guard guard : kBothGuards) {
    const GuardedBuffer<float> x(a, guard), y(b, guard);
    const GuardedBuffer<Output> output(a.size(), guard);
    const void* inputs[] = {x.data(), y.data()};
    kernel.run(a.size(), inputs, output.data());
    for (size_t i = 0; i < a.size(); ++i) {
      if (FlushesSubnormals(kernel.info) && (IsSubnormal(a[i]) || IsSubnormal(b[i]))) continue;
      const double expected = Expected(kernel.operation, a[i], b[i]);
      ASSERT_TRUE(IsClose(kernel.operation, output[i], expected))
          << "element " << i << " of " << a.size() << ": " << a[i] << " and " << b[i] << " gave "
          << +output[i] << ", not " << expected;
    }
  }
}

template <class Output>
void CheckFloats(const NaryKernel& kernel) {
  Random random;
  const auto draw = [&](size_t count) {
    std::vector<float> values(count);
    for (float& value : values) {
      value = random.Pick(
          {random.Float(-40, 40), random.Float(0.5f, 2), static_cast<float>(random.Int(-3, 3))});
    }
    return values;
  };
  for (size_t count = 0; count <= 2 * kernel.tile + 1; ++count) {
    CheckPairs<Output>(kernel, draw(count), draw(count));
  }
  std::vector<float> a = draw(2000), b = draw(2000);
  for (const float x : AwkwardFloats()) {
    for (const float y : AwkwardFloats()) {
      a.push_back(x);
      b.push_back(y);
    }
  }
  CheckPairs<Output>(kernel, a, b);
}

void CheckSelect(const NaryKernel& kernel) {
  Random random;
  for (size_t count = 0; count <= 3 * kernel.tile + 1; ++count) {
    for (const Guard guard : kBothGuards) {
      const GuardedBuffer<uint8_t> conditions(random.Ints<uint8_t>(count, 0, 2), guard);
      const std::vector<int32_t> yes = random.Ints<int32_t>(count, INT32_MIN, INT32_MAX);
      const GuardedBuffer<int32_t> in_place(yes, guard);
      const GuardedBuffer<int32_t> no(random.Ints<int32_t>(count, INT32_MIN, INT32_MAX), guard);
      const void* inputs[] = {conditions.data(), in_place.data(), no.data()};
      kernel.run(count, inputs, in_place.data());
      for (size_t i = 0; i < count; ++i) {
        ASSERT_EQ(in_place[i], conditions[i] != 0 ? yes[i] : no[i]) << i << " of " << count;
      }
    }
  }
}

}  // namespace

void CheckKernel(const NaryKernel& kernel) {
  if (kernel.operation == NaryOperation::kSelect) {
    CheckSelect(kernel);
  } else if (kernel.operation == NaryOperation::kPow || kernel.operation == NaryOperation::kAtan2) {
    CheckFloats<float>(kernel);
  } else {
    CheckFloats<uint8_t>(kernel);
  }
}

}  // namespace kernsmith::testing
