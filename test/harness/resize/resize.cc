// Checks a resizing kernel against its contract's formula, over channel counts and taps.
#include "src/kernels/resize/resize.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "src/base/random.h"
#include "src/base/text.h"
#include "test/harness/expect.h"
#include "test/harness/guarded_buffer.h"

namespace kernsmith::testing {
namespace {

// In any order, since the kernel may not count on one.
std::vector<ResizeTap> AnyTaps(size_t count, size_t size, size_t stride, Random& random) {
  std::vector<ResizeTap> taps(count);
  for (ResizeTap& tap : taps) {
    const auto low = random.Int<size_t>(0, size - 1);
    const size_t high = std::min(low + random.Pick<size_t>({0, 1, 1, 1}), size - 1);
    tap = {low * stride, high * stride, random.Pick({0.0f, 0.5f, random.Float(0, 1)})};
  }
  return taps;
}

template <class T>
T Expected(const ResizeArgs& args, const std::vector<T>& input, ResizeTap row, ResizeTap column,
           size_t channel) {
  const auto at = [&](size_t index) {
    if constexpr (std::is_same_v<T, uint8_t>) {
      return static_cast<float>(input[index + channel] ^ args.input_flip);
    }
    return static_cast<float>(input[index + channel]);
  };
  const auto across = [&](size_t start) {
    return at(start + column.low) * (1 - column.fraction) +
           at(start + column.high) * column.fraction;
  };
  const float value = across(row.low) * (args.gain * (1 - row.fraction)) +
                      across(row.high) * (args.gain * row.fraction);
  if constexpr (std::is_same_v<T, uint8_t>) {
    return static_cast<T>(static_cast<T>(std::clamp(value + args.offset, 0.0f, 255.0f)) ^
                          args.output_flip);
  } else if constexpr (std::is_same_v<T, int16_t>) {
    return static_cast<T>(std::clamp(std::nearbyint(value + args.offset), -32768.0f, 32767.0f));
  } else {
    return value;
  }
}

template <class T>
void CheckTile(const ResizeKernel& kernel, size_t channels, size_t column_count, Random& random) {
  SCOPED_TRACE(Concat(column_count, " columns of ", channels, " channels"));
  const auto height = random.Int<size_t>(1, 4), width = random.Int<size_t>(1, 4);
  std::vector<T> values(height * width * channels);
  for (T& value : values) value = static_cast<T>(random.Int(-32768, 32767));
  const auto rows = AnyTaps(random.Int<size_t>(1, 6), height, width * channels, random);
  const auto columns = AnyTaps(column_count, width, channels, random);
  const size_t row_size = column_count * channels;
  ResizeArgs args = {.input_size = values.size(),
                     .output_stride = row_size + random.Pick<size_t>({0, 3}),
                     .rows = rows.data(),
                     .row_count = rows.size(),
                     .columns = columns.data(),
                     .column_count = column_count,
                     .channels = channels,
                     .gain = random.Pick({1.0f, 0.3f, 2.5f, 1000.0f}),
                     .offset = random.Pick({0.5f, 0.0f, -200.25f}),
                     .input_flip = random.Pick<uint8_t>({0, 0x80}),
                     .output_flip = random.Pick<uint8_t>({0, 0x80})};

  const std::vector<T> untouched((rows.size() - 1) * args.output_stride + row_size, 77);
  std::vector<T> expected = untouched;
  for (size_t y = 0; y < rows.size(); ++y) {
    for (size_t i = 0; i < row_size; ++i) {
      expected[y * args.output_stride + i] =
          Expected(args, values, rows[y], columns[i / channels], i % channels);
    }
  }
  for (const Guard guard : kBothGuards) {
    const GuardedBuffer<T> input(values, guard), output(untouched, guard);
    args.input = input.data();
    args.output = output.data();
    kernel.run(args);
    ASSERT_TRUE(SameElements(output, expected));
  }
}

}  // namespace

void CheckKernel(const ResizeKernel& kernel) {
  const auto check = kernel.operation == ResizeOperation::kFloats  ? CheckTile<float>
                     : kernel.operation == ResizeOperation::kBytes ? CheckTile<uint8_t>
                                                                   : CheckTile<int16_t>;
  Random random;
  for (size_t channels = 1; channels <= 67; ++channels) {
    check(kernel, channels, 1, random);
    check(kernel, channels, random.Int<size_t>(2, 9), random);
  }
  for (const size_t channels : {size_t{1}, size_t{3}, size_t{23}, kMaxResizeTileRow}) {
    check(kernel, channels, kMaxResizeTileRow / channels, random);
  }
}

}  // namespace kernsmith::testing
