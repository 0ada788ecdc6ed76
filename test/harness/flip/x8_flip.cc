#include "src/kernels/flip/x8_flip.h"

#include "src/base/random.h"
#include "test/harness/expect.h"
#include "test/harness/guarded_buffer.h"

namespace kernsmith::testing {

void CheckKernel(const X8FlipKernel& kernel) {
  Random random;
  for (size_t count = 0; count <= 3 * kernel.tile + 1; ++count) {
    const std::vector<uint8_t> codes = random.Ints<uint8_t>(count, 0, 255);
    std::vector<uint8_t> expected = codes;
    for (uint8_t& code : expected) code = static_cast<int8_t>(code) + 128;

    for (const Guard guard : kBothGuards) {
      const GuardedBuffer<uint8_t> input(codes, guard), output(count, guard);
      kernel.run(count, input.data(), output.data());
      ASSERT_TRUE(SameElements(output, expected)) << count << " bytes";
      kernel.run(count, input.data(), input.data());
      ASSERT_TRUE(SameElements(input, expected)) << count << " bytes in place";
    }
  }
}

}  // namespace kernsmith::testing
