#include "test/harness/elementwise/awkward_values.h"

#include <array>
#include <bit>
#include <cfloat>
#include <cmath>
#include <cstring>

#include "src/generated/isas.h"

namespace kernsmith::testing {
namespace {

bool IsNan(float value) { return std::isnan(value); }
bool IsNan(uint16_t half) { return (half & 0x7FFF) > 0x7C00; }
bool IsNan(std::integral auto /*value*/) { return false; }

}  // namespace

std::vector<float> AwkwardFloats() {
  std::vector<float> values;
  const auto signaling_nan = std::bit_cast<float>(0x7F800001);
  for (const float value :
       {0.0f,        FLT_TRUE_MIN,   0x1.8p-128f,    FLT_MIN,  0x1.8p-126f, 1e-20f,
        0.49999997f, 0.5f,           0.7f,           1.0f,     1.5f,        2.5f,
        3.0f,        0x1p22f + 0.5f, 0x1p23f - 0.5f, 0x1p23f,  0x1p23f + 1, 0x1p31f,
        0x1p32f,     1e20f,          FLT_MAX,        INFINITY, NAN,         signaling_nan}) {
    values.push_back(value);
    values.push_back(-value);
  }
  return values;
}

std::vector<uint16_t> AwkwardHalves() {
  std::vector<uint16_t> values;
  // 0x4C00 is 16, which takes the largest half, 0x7BFF, to the tie that rounds to infinity.
  for (const uint16_t bits :
       {0x0000, 0x0001, 0x0003, 0x0300, 0x03FF, 0x0400, 0x1000, 0x3800, 0x3C00, 0x3C01, 0x4200,
        0x4BFF, 0x4C00, 0x5C00, 0x7BFF, 0x7C00, 0x7C01, 0x7E00}) {
    values.push_back(bits);
    values.push_back(bits | 0x8000);
  }
  return values;
}

bool FlushesSubnormals(const KernelInfo& kernel) {
  return std::strcmp(kArchitecture, "armv7") == 0 && kernel.isa != Isa::kScalar;
}

bool IsSubnormal(float value) { return std::fpclassify(value) == FP_SUBNORMAL; }

template <class T>
::testing::AssertionResult SameValues(const T* actual, const T* expected, size_t count) {
  if (count == 0 || std::memcmp(actual, expected, count * sizeof(T)) == 0) {
    return ::testing::AssertionSuccess();
  }
  using Bytes = std::array<char, sizeof(T)>;
  for (size_t i = 0; i < count; ++i) {
    if (IsNan(expected[i]) ? IsNan(actual[i])
                           : std::bit_cast<Bytes>(actual[i]) == std::bit_cast<Bytes>(expected[i])) {
      continue;
    }
    return ::testing::AssertionFailure() << "element " << i << " of " << count << " is "
                                         << +actual[i] << ", not " << +expected[i];
  }
  return ::testing::AssertionSuccess();
}

template ::testing::AssertionResult SameValues(const float*, const float*, size_t);
template ::testing::AssertionResult SameValues(const uint16_t*, const uint16_t*, size_t);
template ::testing::AssertionResult SameValues(const int32_t*, const int32_t*, size_t);
template ::testing::AssertionResult SameValues(const uint8_t*, const uint8_t*, size_t);

}  // namespace kernsmith::testing
