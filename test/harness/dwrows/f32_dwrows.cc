#include "src/kernels/dwrows/f32_dwrows.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "src/base/buffer.h"
#include "src/kernels/dwrows/pack.h"
#include "test/harness/dwrows/row_case.h"
#include "test/harness/expect.h"
#include "test/harness/guarded_buffer.h"

namespace kernsmith::testing {
namespace {

constexpr float kUntouched = -12345;

// Sums of small integers are exact in any order, which the error bound alone would not show.
std::vector<float> RandomValues(size_t count, bool integers, Random& random) {
  std::vector<float> values = random.Floats(count, -4, 4);
  if (integers) {
    for (float& value : values) value = std::round(value);
  }
  return values;
}

void CheckCase(const F32DwrowsKernel& kernel, const RowCase& test, bool integers, Random& random) {
  const reference::ConvolutionShape& shape = test.shape;
  std::vector<float> values = RandomValues(shape.input_size(), integers, random);
  if (!integers) values[random.Int<size_t>(0, values.size() - 1)] = NAN;  // Passes the clamp.
  const std::vector<float> taps = RandomValues(shape.weight_size(), integers, random);
  const std::vector<float> bias = RandomValues(shape.groups, integers, random);
  const std::vector<reference::BoundedValue> sums =
      reference::ConvolveFloats(shape, values, taps, bias);

  const F32RowWeights weights = {shape.groups, taps.data(), bias.data()};
  const size_t block_bytes = RowBlockBytes(kernel, weights);
  Buffer packed = *Buffer::AllocateZeroed(test.blocks * block_bytes);
  for (size_t i = 0; i < test.blocks; ++i) {
    PackRowBlock(kernel, weights, test.first_channel + i * kernel.channels,
                 packed.data() + i * block_bytes);
  }

  for (const Guard guard : kBothGuards) {
    const GuardedBuffer<float> input(values, guard);
    const GuardedBuffer<float> padding(std::vector<float>(shape.width.input * shape.groups), guard);
    const GuardedBuffer<float> output(std::vector(sums.size(), kUntouched), guard);
    F32DwrowsArgs args = {
        .walk = test.Walk(sizeof(float), input.data(), output.data(), padding.data()),
        .min = random.Pick({-INFINITY, -9.0F}),
        .max = random.Pick({INFINITY, 14.0F})};
    args.walk.packed = packed.data();
    args.walk.block_bytes = block_bytes;
    kernel.run(args);
    for (size_t i = 0; i < sums.size(); ++i) {
      const double expected =
          test.Computes(i) ? std::clamp<double>(sums[i].value, args.min, args.max) : kUntouched;
      const double tolerance = integers || !test.Computes(i) ? 0 : sums[i].tolerance;
      const bool right = std::isnan(expected) ? std::isnan(output[i])
                                              : std::abs(output[i] - expected) <= tolerance;
      ASSERT_TRUE(right) << test.Describe() << ": element " << i << " is " << output[i] << ", not "
                         << expected;
    }
  }
}

}  // namespace

void CheckKernel(const F32DwrowsKernel& kernel) {
  Random random;
  for (const RowCase& test :
       RowCases(kernel.window, kernel.stride, kernel.rows, kernel.channels, random)) {
    ASSERT_NO_FATAL_FAILURE(CheckCase(kernel, test, /*integers=*/random.Int(0, 1) == 0, random));
  }
}

}  // namespace kernsmith::testing
