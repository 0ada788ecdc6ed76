// Checks a copy kernel on rows and pads of every length round its tile, with gaps left untouched.
#include "src/kernels/movement/copy.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <vector>

#include "src/base/random.h"
#include "test/harness/expect.h"
#include "test/harness/guarded_buffer.h"

namespace kernsmith::testing {
namespace {

void CheckRows(const CopyKernel& kernel, size_t before, size_t bytes, size_t after,
               Random& random) {
  const bool repeated = random.Int(0, 3) == 0;
  const size_t rows = random.Int<size_t>(1, repeated ? 70 : 3) +
                      kernel.tile / (bytes + 1) * random.Int<size_t>(0, 2);
  const bool reversed = random.Int(0, 3) == 0;
  const size_t padded = before + bytes + after;
  const size_t input_stride = repeated ? 0 : bytes + random.Pick<size_t>({0, 5});
  const size_t output_stride = padded + random.Pick<size_t>({0, 3});
  const size_t counts = before | bytes | after;
  const size_t element_bytes = counts % 4 == 0 ? 4 : counts % 2 == 0 ? 2 : 1;
  const auto element = random.Ints<uint8_t>(element_bytes, 0, 255);
  uint32_t fill = 0;
  for (size_t i = 0; i < 4; ++i) fill |= uint32_t{element[i % element_bytes]} << (8 * i);
  const auto values = random.Ints<uint8_t>((rows - 1) * input_stride + bytes, 0, 255);
  const auto initial = random.Ints<uint8_t>((rows - 1) * output_stride + padded, 0, 255);

  std::vector<uint8_t> expected = initial;
  for (size_t row = 0; row < rows; ++row) {
    uint8_t* target = expected.data() + row * output_stride;
    for (size_t i = 0; i < padded; ++i) target[i] = element[i % element_bytes];
    std::copy_n(values.data() + (reversed ? rows - 1 - row : row) * input_stride, bytes,
                target + before);
  }
  for (const Guard guard : kBothGuards) {
    const GuardedBuffer<uint8_t> input(values, guard);
    const GuardedBuffer<uint8_t> output(initial, guard);
    kernel.run({
        .input = reinterpret_cast<std::byte*>(reversed ? input.end() - bytes : input.begin()),
        .output = reinterpret_cast<std::byte*>(output.data()),
        .rows = rows,
        .bytes = bytes,
        .input_stride = static_cast<ptrdiff_t>(input_stride) * (reversed ? -1 : 1),
        .output_stride = static_cast<ptrdiff_t>(output_stride),
        .pad_before = before,
        .pad_after = after,
        .fill = fill,
    });
    ASSERT_TRUE(SameElements(output, expected)) << before << " + " << bytes << " + " << after;
  }
}

}  // namespace

void CheckKernel(const CopyKernel& kernel) {
  Random random;
  const size_t longest = 3 * kernel.tile + 1;
  for (size_t length = 0; length <= longest; ++length) {
    CheckRows(kernel, 0, length, 0, random);
    CheckRows(kernel, 0, length, random.Int<size_t>(0, kernel.tile), random);
    CheckRows(kernel, length, random.Int<size_t>(0, longest), 0, random);
    CheckRows(kernel, random.Int<size_t>(0, 3), random.Int<size_t>(0, longest), length, random);
  }
  for (size_t trial = 0; trial < 400; ++trial) CheckRows(kernel, 0, 1 + trial % 20, 0, random);
  for (size_t length = 5000; length < 5004; ++length) CheckRows(kernel, 1, length, length, random);
}

}  // namespace kernsmith::testing
