#include "src/kernels/reduce/f32_norm.h"

#include <vector>

#include "src/base/random.h"
#include "test/harness/guarded_buffer.h"
#include "test/harness/reduce/floats.h"
#include "test/reference/reduce/reduce.h"

namespace kernsmith::testing {

void CheckKernel(const F32NormKernel& kernel) {
  const bool each_row = kernel.direction == ReduceDirection::kEachRow;
  Random random;
  Fingerprint fingerprint;
  for (size_t trial = 1; trial <= 90; ++trial) {
    const size_t rows = trial == 89 ? 300 : random.Int<size_t>(1, 10);
    const size_t columns = trial == 90 ? 2500 : trial;
    const size_t stride = columns + random.Pick<size_t>({0, 2});
    const size_t size = each_row ? columns : rows;
    const NormParams params{.centers = random.Pick({true, false}),
                            .divisor = random.Pick({1.0f, static_cast<float>(size)}),
                            .epsilon = random.Pick({1e-2f, 0.5f}),
                            .smallest_norm = random.Pick({0.0f, 0.0f, 2.0f})};
    // Far from 0, the mean square less the squared mean would lose the variance.
    const float offset = random.Pick({0.0f, 100.0f});
    const auto values = random.Floats((rows - 1) * stride + columns, offset - 3, offset + 3);
    const bool scales = random.Pick({true, false}), shifts = random.Pick({true, false});
    const bool in_place = random.Pick({true, false});

    for (const Guard guard : kBothGuards) {
      const GuardedBuffer<float> input(values, guard), other(values, guard);
      const GuardedBuffer<float> scale(random.Floats(columns, -2, 2), guard);
      const GuardedBuffer<float> shift(random.Floats(columns, -2, 2), guard);
      float* output = in_place ? input.data() : other.data();
      kernel.run({input.data(), output, rows, columns, stride, scales ? scale.data() : nullptr,
                  shifts ? shift.data() : nullptr, params});

      std::vector<double> expected(values.begin(), values.end());
      for (size_t i = 0; i < (each_row ? rows : columns); ++i) {
        const auto place = [&](size_t j) { return each_row ? i * stride + j : j * stride + i; };
        std::vector<float> elements(size);
        for (size_t j = 0; j < size; ++j) elements[j] = values[place(j)];
        const auto normal = reference::Normalize(elements, params.centers, params.divisor,
                                                 params.epsilon, params.smallest_norm);
        for (size_t j = 0; j < size; ++j) {
          const size_t column = each_row ? j : i;
          expected[place(j)] =
              normal[j] * (scales ? scale[column] : 1) + (shifts ? shift[column] : 0);
        }
      }
      for (size_t i = 0; i < expected.size(); ++i) {
        ASSERT_TRUE(IsNear(output[i], expected[i], offset == 0 ? 5e-6 : 3e-4))
            << "element " << i << " of " << rows << " x " << columns;
        fingerprint.Take(output[i]);
      }
    }
  }
  EXPECT_EQ(fingerprint.value(), each_row ? 0x1821C7B479A368C6u : 0xB62B0DCE7D3FFDD8u);
}

}  // namespace kernsmith::testing
