#include "src/kernels/recurrent/scale_sums.h"

#include <vector>

#include "src/base/random.h"
#include "test/harness/expect.h"
#include "test/harness/guarded_buffer.h"

namespace kernsmith::testing {

void CheckKernel(const ScaleSumsKernel& kernel) {
  Random random;
  for (size_t count = 0; count <= 40; ++count) {
    SCOPED_TRACE(::testing::Message() << count << " sums");
    const std::vector<int32_t> sums = random.Ints<int32_t>(count, INT32_MIN, INT32_MAX);
    const std::vector<int32_t> offsets = random.Ints<int32_t>(count, INT32_MIN, INT32_MAX);
    const std::vector<float> scales = random.Floats(count, 0.001f, 1);
    std::vector<float> once(count), twice(count);
    for (size_t i = 0; i < count; ++i) {
      once[i] = static_cast<float>(static_cast<int32_t>(int64_t{sums[i]} + offsets[i])) * scales[i];
      twice[i] = 2 * once[i];
    }
    for (const Guard guard : kBothGuards) {
      const GuardedBuffer<int32_t> guarded_sums(sums, guard);
      const GuardedBuffer<int32_t> guarded_offsets(offsets, guard);
      const GuardedBuffer<float> guarded_scales(scales, guard);
      const GuardedBuffer<float> output(count, guard);
      for (const bool accumulates : {false, true}) {
        kernel.run(count, guarded_sums.data(), guarded_offsets.data(), guarded_scales.data(),
                   accumulates, output.data());
        ASSERT_TRUE(SameElements(output, accumulates ? twice : once));
      }
    }
  }
}

}  // namespace kernsmith::testing
