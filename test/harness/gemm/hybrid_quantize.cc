#include "src/kernels/gemm/hybrid_quantize.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "src/base/random.h"
#include "test/harness/expect.h"
#include "test/harness/guarded_buffer.h"

namespace kernsmith::testing {

void CheckKernel(const HybridQuantizeKernel& kernel) {
  Random random;
  for (size_t round = 0; round < 8 * kernel.tile + 100; ++round) {
    const size_t count = 1 + round % (3 * kernel.tile);
    // With 254 the largest, every odd number is a tie.
    const float largest = random.Pick<float>({254, 254, 0.37F, 3e38F, 1e-30F, 0, INFINITY, NAN});
    const bool scales = std::isfinite(largest) && largest > 0;
    std::vector<float> values = random.Floats(count, -1, 1);
    for (float& value : values) {
      if (std::isfinite(largest)) value *= largest;
      if (largest == 254) value = std::round(value);
    }
    values[random.Int<size_t>(0, count - 1)] = random.Pick({largest, -largest});
    const size_t begin = random.Pick<size_t>({0, random.Int<size_t>(0, count)});
    const size_t end = random.Pick<size_t>({count, random.Int(begin, count)});
    const auto zero_point = random.Pick<uint8_t>({0, 128});
    std::vector<uint8_t> expected;
    for (size_t i = begin; i < end; ++i) {
      const int64_t code = scales ? std::lround(values[i] * (127 / largest)) : 0;
      expected.push_back(static_cast<uint8_t>(code + zero_point));
    }
    for (const Guard guard : kBothGuards) {
      const GuardedBuffer<float> input(values, guard);
      const GuardedBuffer<uint8_t> output(expected.size(), guard);
      const float found = kernel.run({input.data(), count, begin, end, output.data(), zero_point});
      ASSERT_TRUE(std::isnan(largest) ? std::isnan(found) : found == largest)
          << found << " for " << largest;
      ASSERT_TRUE(SameElements(output, expected)) << count << " values up to " << largest;
    }
  }
}

}  // namespace kernsmith::testing
