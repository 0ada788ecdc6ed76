// Checks a gather kernel on runs of every length round its tile, with gaps left untouched.
#include "src/kernels/movement/gather.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <vector>

#include "src/base/random.h"
#include "test/harness/expect.h"
#include "test/harness/guarded_buffer.h"

namespace kernsmith::testing {
namespace {

void CheckRuns(const GatherKernel& kernel, size_t bytes, Random& random) {
  const auto rows = random.Int<size_t>(1, 3), count = random.Int<size_t>(2, 7);
  const size_t last_offset = random.Int<size_t>(0, 4 * bytes), input_stride = last_offset + bytes;
  const size_t output_stride = count * bytes + random.Pick<size_t>({0, 3});
  std::vector<size_t> offsets = random.Ints<size_t>(count, 0, last_offset);
  offsets[0] = last_offset;
  offsets[1] = 0;
  const auto values = random.Ints<uint8_t>(rows * input_stride, 0, 255);
  const auto initial = random.Ints<uint8_t>((rows - 1) * output_stride + count * bytes, 0, 255);

  std::vector<uint8_t> expected = initial;
  for (size_t row = 0; row < rows; ++row) {
    for (size_t i = 0; i < count; ++i) {
      std::copy_n(&values[row * input_stride + offsets[i]], bytes,
                  &expected[row * output_stride + i * bytes]);
    }
  }
  for (const Guard guard : kBothGuards) {
    const GuardedBuffer<uint8_t> input(values, guard), output(initial, guard);
    kernel.run({.input = reinterpret_cast<std::byte*>(input.data()),
                .output = reinterpret_cast<std::byte*>(output.data()),
                .offsets = offsets.data(),
                .count = count,
                .bytes = bytes,
                .rows = rows,
                .input_stride = input_stride,
                .output_stride = output_stride});
    ASSERT_TRUE(SameElements(output, expected)) << bytes << " bytes";
  }
}

}  // namespace

void CheckKernel(const GatherKernel& kernel) {
  Random random;
  for (size_t bytes = 1; bytes <= 4 * kernel.tile + 1; ++bytes) CheckRuns(kernel, bytes, random);
  CheckRuns(kernel, 5001, random);
}

}  // namespace kernsmith::testing
