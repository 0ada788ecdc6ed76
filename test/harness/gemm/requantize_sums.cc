#include "src/kernels/gemm/requantize_sums.h"

#include <vector>

#include "src/base/random.h"
#include "src/kernels/requantize/pack.h"
#include "test/harness/expect.h"
#include "test/harness/guarded_buffer.h"
#include "test/reference/requantize/requantize.h"

namespace kernsmith::testing {

void CheckKernel(const RequantizeSumsKernel& kernel) {
  constexpr size_t kRows = 2;
  constexpr uint8_t kUntouched = 0xA5;
  const Requantization mode = kernel.info.requantization;
  Random random;
  for (size_t columns = 1; columns <= size_t{9} * kernel.lanes; ++columns) {
    const float single = random.Pick({0.0f, 1e-11f, 0.25f, 4.0f, random.Float(0, 0.01f)});
    const std::vector<ChannelScale> scales(kernel.lanes, {single, single});
    std::vector<std::byte> packed(kernel.lanes * PackedScaleBytes(mode));
    PackScales(mode, scales.data(), kernel.lanes, kernel.lanes, packed.data());
    const int32_t min = random.Pick({0, -128});
    const int32_t zero_point = random.Int(min, min + 255);
    const int32_t limit = random.Pick({600, 30000, INT32_MAX});
    const size_t stride = columns + 1;
    const std::vector<int32_t> values = random.Ints(kRows * stride - 1, -limit, limit);
    std::vector<uint8_t> expected(values.size(), kUntouched);
    for (size_t i = 0; i < values.size(); ++i) {
      if (i % stride == columns) continue;
      expected[i] = static_cast<uint8_t>(
          reference::RequantizeToCode(values[i], scales[0], mode, zero_point, min, min + 255));
    }
    for (const Guard guard : kBothGuards) {
      const GuardedBuffer<int32_t> sums(values, guard);
      const GuardedBuffer<uint8_t> output(values.size(), guard);
      kernel.run({kRows, columns, sums.data(), stride, output.data(), stride, packed.data(),
                  MakeOutputParams(zero_point, min, min + 255)});
      ASSERT_TRUE(SameElements(output, expected)) << columns << " columns";
    }
  }
}

}  // namespace kernsmith::testing
