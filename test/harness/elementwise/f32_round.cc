#include "src/kernels/elementwise/f32_round.h"

#include <bit>
#include <cmath>

#include "src/base/random.h"
#include "test/harness/elementwise/awkward_values.h"
#include "test/harness/guarded_buffer.h"
#include "test/reference/elementwise/elementwise.h"

namespace kernsmith::testing {

void CheckKernel(const F32RoundKernel& kernel) {
  Random random;
  std::vector<float> values = AwkwardFloats();
  const size_t awkward = values.size();
  for (int i = 0; i < 1000; ++i) {
    values.push_back(std::bit_cast<float>(static_cast<uint32_t>(random.Bits())));
    values.push_back(std::ldexp(random.Float(-1, 1), random.Int(0, 25)));
    values.push_back(static_cast<float>(random.Int(-1000, 1000)) / 2);
  }
  std::vector<float> expected;
  for (const float value : values) {
    const bool flushed = FlushesSubnormals(kernel.info) && IsSubnormal(value);
    expected.push_back(
        reference::Round(kernel.rounding, flushed ? std::copysign(0.0f, value) : value));
  }

  const auto check = [&](size_t first, size_t count) {
    for (const Guard guard : kBothGuards) {
      const GuardedBuffer<float> input({&values[first], values.data() + first + count}, guard);
      const GuardedBuffer<float> output(count, guard);
      kernel.run(count, input.data(), output.data());
      ASSERT_TRUE(SameValues(output.data(), &expected[first], count)) << "from value " << first;
      kernel.run(count, input.data(), input.data());
      ASSERT_TRUE(SameValues(input.data(), &expected[first], count)) << "in place";
    }
  };
  check(0, values.size());
  for (size_t first = 0; first < awkward; ++first) check(first, 1);  // In the tail.
  for (size_t count = 0; count <= 3 * kernel.tile + 1; ++count) check(count % awkward, count);
}

}  // namespace kernsmith::testing
