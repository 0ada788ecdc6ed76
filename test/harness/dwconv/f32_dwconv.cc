// Checks an f32_dwconv variant against the reference.

#include "src/kernels/dwconv/f32_dwconv.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "src/base/quantization.h"
#include "src/base/random.h"
#include "src/kernels/dwconv/packing.h"
#include "test/harness/dwconv/unipass_case.h"
#include "test/harness/expect.h"
#include "test/reference/convolution/convolution.h"

namespace kernsmith::testing {
namespace {

enum class Data {
  kFractions,  // The result is within the reference's tolerance.
  kIntegers,   // The result is exact.
  kNotFinite,  // Integers, with an infinity and a NaN in the input.
};

constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr float kUntouched = -12345;

std::vector<float> RandomValues(size_t count, Data data, Random& random) {
  std::vector<float> values = random.Floats(count, -4, 4);
  if (data != Data::kFractions) {
    for (float& value : values) value = std::round(value);
  }
  return values;
}

bool Matches(float actual, const reference::BoundedValue& expected) {
  if (std::isnan(expected.value)) return std::isnan(actual);
  return actual == expected.value || std::abs(actual - expected.value) <= expected.tolerance;
}

void CheckRow(const F32DwconvKernel& kernel, const UnipassCase& row, Data data, Random& random) {
  std::vector<float> pool = RandomValues(row.pool_size(), data, random);
  if (data == Data::kNotFinite) {
    pool[random.Int<size_t>(0, pool.size() - 1)] = kInfinity;
    pool[random.Int<size_t>(0, pool.size() - 1)] = std::numeric_limits<float>::quiet_NaN();
  }
  const std::vector<float> weights = RandomValues(row.taps * row.channels, data, random);
  const std::vector<float> bias = RandomValues(row.channels, data, random);
  const auto range = random.Pick<FloatRange>({{-kInfinity, kInfinity}, {0, kInfinity}, {-9, 14}});

  const std::vector<reference::BoundedValue> sums =
      reference::ConvolveFloats(row.reference_shape(), row.Gather(pool), weights, bias);
  std::vector<reference::BoundedValue> expected(row.output_size(), {kUntouched, 0});
  for (size_t i = 0; i < sums.size(); ++i) {
    expected[row.OutputIndex(i)] = {std::clamp<double>(sums[i].value, range.min, range.max),
                                    data == Data::kFractions ? sums[i].tolerance : 0};
  }

  const Result<UnipassBlocks> blocks =
      PackUnipassWeights(kernel, row.weight_shape(), weights.data(), bias.data());
  ASSERT_TRUE(IsOk(blocks));
  const std::vector<float> output =
      row.Execute(pool, *blocks, kUntouched,
                  [&](const UnipassRow& call) { kernel.run(call, range.min, range.max); });
  for (size_t i = 0; i < output.size(); ++i) {
    ASSERT_TRUE(Matches(output[i], expected[i]))
        << "element " << i << " is " << output[i] << ", not " << expected[i].value << "; "
        << row.Describe();
  }
}

}  // namespace

void CheckKernel(const F32DwconvKernel& kernel) {
  Random random;
  for (const Data data : {Data::kFractions, Data::kIntegers, Data::kNotFinite}) {
    for (const UnipassCase& row : UnipassCases(kernel.tile(), random)) {
      ASSERT_NO_FATAL_FAILURE(CheckRow(kernel, row, data, random));
    }
  }
}

}  // namespace kernsmith::testing
