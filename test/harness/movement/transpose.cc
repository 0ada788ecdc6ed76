// Checks a transposition kernel on matrices from one tile up, with gaps left untouched.
#include "src/kernels/movement/transpose.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <vector>

#include "src/base/random.h"
#include "test/harness/expect.h"
#include "test/harness/guarded_buffer.h"

namespace kernsmith::testing {
namespace {

void CheckMatrix(const TransposeKernel& kernel, size_t rows, size_t columns, Random& random) {
  const size_t bytes = kernel.element_bytes;
  const size_t input_stride = columns * bytes + (kernel.dense_input ? 0 : random.Int(0, 3));
  const size_t output_stride = rows * bytes + (kernel.dense_output ? 0 : random.Int(0, 3));
  const auto values = random.Ints<uint8_t>((rows - 1) * input_stride + columns * bytes, 0, 255);
  const auto initial = random.Ints<uint8_t>((columns - 1) * output_stride + rows * bytes, 0, 255);

  std::vector<uint8_t> expected = initial;
  for (size_t row = 0; row < rows; ++row) {
    for (size_t column = 0; column < columns; ++column) {
      std::copy_n(&values[row * input_stride + column * bytes], bytes,
                  &expected[column * output_stride + row * bytes]);
    }
  }
  for (const Guard guard : kBothGuards) {
    const GuardedBuffer<uint8_t> input(values, guard);
    const GuardedBuffer<uint8_t> output(initial, guard);
    kernel.run({reinterpret_cast<std::byte*>(input.data()),
                reinterpret_cast<std::byte*>(output.data()),
                {rows, columns, static_cast<ptrdiff_t>(input_stride),
                 static_cast<ptrdiff_t>(output_stride)}});
    ASSERT_TRUE(SameElements(output, expected)) << rows << " rows, " << columns << " columns";
  }
}

}  // namespace

void CheckKernel(const TransposeKernel& kernel) {
  Random random;
  const auto sizes = [](size_t tile, bool fixed) {
    return fixed ? std::vector{tile}
                 : std::vector{tile, tile + 1, 2 * tile - 1, 2 * tile, 3 * tile + 2, tile + 130};
  };
  for (const size_t rows : sizes(kernel.rows, kernel.dense_output)) {
    for (const size_t columns : sizes(kernel.columns, kernel.dense_input)) {
      CheckMatrix(kernel, rows, columns, random);
    }
  }
}

}  // namespace kernsmith::testing
