#include "src/kernels/attention/f32_rotary.h"

#include <vector>

#include "src/base/random.h"
#include "test/harness/expect.h"
#include "test/harness/guarded_buffer.h"

namespace kernsmith::testing {

void CheckKernel(const F32RotaryKernel& kernel) {
  Random random;
  for (size_t pairs = 1; pairs <= 35; ++pairs) {
    for (const Guard guard : kBothGuards) {
      const size_t rows = random.Int<size_t>(1, 4);
      const size_t second_half = random.Pick({pairs, size_t{0}});
      const size_t stride = random.Pick({pairs + second_half, size_t{0}});
      const size_t table_size = (rows - 1) * stride + pairs + second_half;
      const GuardedBuffer<float> cos(random.Floats(table_size, -1, 1), guard);
      const GuardedBuffer<float> sin(random.Floats(table_size, -1, 1), guard);
      const GuardedBuffer<float> input(random.Floats(rows * 2 * pairs, -9, 9), guard);
      std::vector<float> expected(input.size());
      for (size_t i = 0; i < expected.size(); ++i) {
        const bool is_first = i / pairs % 2 == 0;
        const size_t entry = i / (2 * pairs) * stride + i % pairs + (is_first ? 0 : second_half);
        const float partner = is_first ? -input[i + pairs] : input[i - pairs];
        expected[i] = input[i] * cos[entry] + partner * sin[entry];
      }
      const GuardedBuffer<float> output(input.size(), guard);
      for (const GuardedBuffer<float>* target : {&output, &input}) {
        kernel.run({input.data(), cos.data(), sin.data(), target->data(), rows, pairs, stride,
                    second_half});
        ASSERT_TRUE(SameElements(*target, expected)) << rows << " rows of " << pairs << " pairs";
      }
    }
  }
}

}  // namespace kernsmith::testing
