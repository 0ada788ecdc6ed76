#include "src/kernels/elementwise/u32_vlog.h"

#include "src/base/random.h"
#include "test/harness/expect.h"
#include "test/harness/guarded_buffer.h"
#include "test/reference/elementwise/elementwise.h"

namespace kernsmith::testing {
namespace {

void Check(const U32VlogKernel& kernel, const std::vector<uint32_t>& values, uint32_t shift,
           uint32_t scale) {
  std::vector<uint16_t> expected;
  expected.reserve(values.size());
  for (const uint32_t x : values) expected.push_back(reference::FixedPointLog(x, shift, scale));
  for (const Guard guard : kBothGuards) {
    const GuardedBuffer<uint32_t> input(values, guard);
    const GuardedBuffer<uint16_t> output(values.size(), guard);
    kernel.run(values.size(), input.data(), shift, scale, output.data());
    ASSERT_TRUE(SameElements(output, expected)) << "shift " << shift << ", scale " << scale;
  }
}

}  // namespace

void CheckKernel(const U32VlogKernel& kernel) {
  Random random;
  for (size_t count = 0; count <= 3 * kernel.tile + 1; ++count) {
    std::vector<uint32_t> values(count);
    for (uint32_t& x : values) x = static_cast<uint32_t>(random.Bits()) >> random.Int(0, 31);
    const auto any_scale = static_cast<uint32_t>(random.Bits());
    Check(kernel, values, count % 32, random.Pick<uint32_t>({0, 1, 16, 64, 2954, 2955, any_scale}));
  }

  // Round each power of two, and at both ends of each segment of the table.
  std::vector<uint32_t> edges;
  for (int exponent = 0; exponent < 32; ++exponent) {
    for (const uint32_t step : {-1, 0, 1}) edges.push_back((uint32_t{1} << exponent) + step);
  }
  for (uint32_t segment = 128; segment < 256; ++segment) {
    for (const int exponent : {9, 17, 24}) {
      edges.push_back(segment << exponent);
      edges.push_back(((segment + 1) << exponent) - 1);
    }
  }
  // A scale of 65536 shows the low bits of the logarithm, unless they saturate; 98304 the others.
  for (const uint32_t scale : {16u, 1400u, 65536u, 98304u, UINT32_MAX})
    Check(kernel, edges, 0, scale);
}

}  // namespace kernsmith::testing
