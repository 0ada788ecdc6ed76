// Checks a pooling kernel over channel counts round its tile, window shapes, strides and formats.
#include "src/kernels/pooling/pool.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <vector>

#include "src/base/random.h"
#include "src/base/text.h"
#include "test/harness/expect.h"
#include "test/harness/guarded_buffer.h"
#include "test/reference/pooling/pooling.h"

namespace kernsmith::testing {
namespace {

size_t InputSize(const PoolArgs& args) {
  return (args.pixels - 1) * args.pixel_stride + (args.rows - 1) * args.row_stride +
         (args.columns - 1) * args.column_stride + args.channels;
}

// reduce(the window's cells), for each output.
template <class T, class Reduce>
std::vector<T> Reduced(const PoolArgs& args, const std::vector<T>& values, Reduce reduce) {
  std::vector<T> expected;
  std::vector<T> cells(args.rows * args.columns);
  for (size_t i = 0; i < args.pixels * args.channels; ++i) {
    const size_t corner = i / args.channels * args.pixel_stride + i % args.channels;
    for (size_t cell = 0; cell < cells.size(); ++cell) {
      cells[cell] = values[corner + cell / args.columns * args.row_stride +
                           cell % args.columns * args.column_stride];
    }
    expected.push_back(reduce(cells));
  }
  return expected;
}

template <class T, class Reduce>
void Compare(const PoolKernel& kernel, PoolArgs args, const std::vector<T>& values, Reduce reduce) {
  const std::vector<T> expected = Reduced(args, values, reduce);
  for (const Guard guard : kBothGuards) {
    const GuardedBuffer<T> input(values, guard);
    const GuardedBuffer<T> output(expected.size(), guard);
    args.input = input.data();
    args.output = output.data();
    kernel.run(args);
    ASSERT_TRUE(SameElements(output, expected));
  }
}

void CheckCodes(const PoolKernel& kernel, PoolArgs args, Random& random) {
  const auto count = static_cast<int32_t>(args.rows * args.columns);
  const bool clamped = random.Pick({false, true});
  CodePoolParams& codes = args.codes;
  codes.input_flip = random.Pick<uint8_t>({0, 0x80});
  codes.output_flip = random.Pick<uint8_t>({0, 0x80});
  codes.min = clamped ? random.Int<uint8_t>(0, 127) : 0;
  codes.max = clamped ? random.Int<uint8_t>(128, 255) : 255;
  codes.bias = -count * random.Pick({0, 128, 255, random.Int(0, 255)});
  codes.zero_point = random.Pick({0, 128, 255, random.Int(0, 255)});
  const int count_bits = std::ilogb(count) + 1;
  codes.left_shift = random.Pick({0, 0, 22 - count_bits});
  codes.multiplier = random.Pick({0, 1 << 30, 1 << 30, INT32_MAX, random.Int(1 << 29, INT32_MAX)});
  const int centered = codes.left_shift + count_bits - 1;
  codes.right_shift = random.Pick({0, 31, centered, centered, centered + 1});

  // The largest code everywhere overflows 16-bit sums soonest.
  std::vector<uint8_t> values = random.Ints<uint8_t>(InputSize(args), 0, 255);
  if (random.Int(0, 3) == 0) std::fill(values.begin(), values.end(), 255 ^ codes.input_flip);

  Compare(kernel, args, values, [&](const std::vector<uint8_t>& cells) {
    int64_t sum = codes.bias;
    int64_t result = 0;
    for (const uint8_t cell : cells) {
      sum += cell ^ codes.input_flip;
      result = std::max<int64_t>(result, cell ^ codes.input_flip);
    }
    if (kernel.operation == PoolOperation::kAverageCodes) {
      result = codes.zero_point + reference::ScaleFixedPoint(sum * (1 << codes.left_shift),
                                                             codes.multiplier, -codes.right_shift);
    }
    return static_cast<uint8_t>(std::clamp<int64_t>(result, codes.min, codes.max) ^
                                codes.output_flip);
  });
}

void CheckShorts(const PoolKernel& kernel, PoolArgs args, Random& random) {
  const bool clamped = random.Pick({false, true});
  args.shorts = {clamped ? random.Int<int16_t>(-9000, 0) : int16_t{INT16_MIN},
                 clamped ? random.Int<int16_t>(0, 9000) : int16_t{INT16_MAX}};
  // Two neighbouring codes make ties, and the largest sums.
  const auto low = random.Pick<int16_t>({INT16_MIN, INT16_MIN, INT16_MIN, -1, INT16_MAX - 1});
  const auto high = static_cast<int16_t>(random.Pick({low + 1, int{INT16_MAX}}));
  Compare(kernel, args, random.Ints(InputSize(args), low, high), [&](const auto& cells) {
    const int64_t sum = std::accumulate(cells.begin(), cells.end(), int64_t{0});
    const int64_t result = kernel.operation == PoolOperation::kMaxShorts
                               ? *std::max_element(cells.begin(), cells.end())
                               : reference::DivideRounded(sum, static_cast<int64_t>(cells.size()));
    return static_cast<int16_t>(std::clamp<int64_t>(result, args.shorts.min, args.shorts.max));
  });
}

void CheckPlaces(const PoolKernel& kernel, PoolArgs args, const std::vector<float>& values) {
  const std::vector<float> expected = Reduced(args, values, [&](const std::vector<float>& cells) {
    size_t best = 0;
    float largest = -INFINITY;
    for (size_t cell = 0; cell < cells.size(); ++cell) {
      if (cells[cell] > largest) largest = cells[best = cell];
    }
    const size_t row = best / args.columns, column = best % args.columns;
    return static_cast<float>(args.places.first + row * args.places.row_step + column);
  });
  for (const Guard guard : kBothGuards) {
    const GuardedBuffer<float> output(expected.size(), guard), places(expected.size(), guard);
    args.input = values.data();
    args.output = output.data();
    args.places.output = places.data();
    kernel.run(args);
    ASSERT_TRUE(SameElements(places, expected));
  }
}

// A plain sum of these is 4% too large.
void CheckLongSum(const PoolKernel& kernel) {
  constexpr size_t kSide = 2048;
  const float input[] = {0.1f, INFINITY};
  float output[2];
  kernel.run({.input = input,
              .output = output,
              .channels = 2,
              .pixels = 1,
              .rows = kSide,
              .columns = kSide,
              .floats = {1.0f / (kSide * kSide), -INFINITY, INFINITY}});
  EXPECT_NEAR(output[0], 0.1f, 1e-6);
  EXPECT_EQ(output[1], INFINITY);
}

void CheckFloats(const PoolKernel& kernel, PoolArgs args, Random& random) {
  const bool average = kernel.operation == PoolOperation::kAverageFloats ||
                       kernel.operation == PoolOperation::kAverageManyFloats;
  const float limit = random.Pick({INFINITY, 20.0f});
  args.floats = {.scale = 1.0f / static_cast<float>(args.rows * args.columns),
                 .min = -2 * limit,
                 .max = limit};

  // Small multiples of 1/8 add up exactly in any order.
  std::vector<float> values(InputSize(args));
  for (float& value : values) value = static_cast<float>(random.Int(-800, 400)) / 8;
  if (!average) values[random.Int<size_t>(0, values.size() - 1)] = NAN;

  std::vector<float> places(args.pixels * args.channels);
  args.places = {places.data(), random.Int<size_t>(0, 9), args.columns + random.Int<size_t>(0, 2)};
  if (kernel.operation == PoolOperation::kArgMaxFloats) CheckPlaces(kernel, args, values);

  Compare(kernel, args, values, [&](const std::vector<float>& cells) {
    float result = average ? 0 : -INFINITY;
    for (const float cell : cells) result = average ? result + cell : std::fmax(result, cell);
    return std::clamp(average ? result * args.floats.scale : result, args.floats.min,
                      args.floats.max);
  });
}

void CheckWindow(const PoolKernel& kernel, size_t channels, size_t rows, size_t columns,
                 Random& random) {
  SCOPED_TRACE(Concat(rows, "x", columns, " window, ", channels, " channels"));
  PoolArgs args{};
  args.channels = channels;
  args.rows = rows;
  args.columns = columns;
  args.pixels = random.Int<size_t>(1, columns > 4 ? 3 : 3 + kernel.channels / channels);
  args.column_stride = channels + random.Pick<size_t>({0, 0, 3});
  args.row_stride = (columns + random.Pick<size_t>({0, 2})) * args.column_stride;
  args.pixel_stride = random.Int<size_t>(1, 3) * args.column_stride;
  const bool codes = kernel.operation == PoolOperation::kAverageCodes ||
                     kernel.operation == PoolOperation::kMaxCodes;
  const bool shorts = kernel.operation == PoolOperation::kAverageShorts ||
                      kernel.operation == PoolOperation::kMaxShorts;
  (codes ? CheckCodes : shorts ? CheckShorts : CheckFloats)(kernel, args, random);
}

}  // namespace

void CheckKernel(const PoolKernel& kernel) {
  Random random;
  for (size_t channels = 1; channels <= std::max<size_t>(2 * kernel.channels + 1, 40); ++channels) {
    CheckWindow(kernel, channels, random.Int<size_t>(1, 4), random.Int<size_t>(1, 4), random);
    CheckWindow(kernel, channels, 2, 2, random);
  }
  for (const size_t columns : {49, 255, 256, 257, 258, 600}) {
    for (size_t rows = 1; rows <= 3; ++rows) {
      CheckWindow(kernel, random.Pick<size_t>({5, kernel.channels + 1}), rows, columns, random);
    }
  }
  if (kernel.operation == PoolOperation::kAverageManyFloats) CheckLongSum(kernel);
  if (kernel.operation == PoolOperation::kAverageShorts) {
    for (size_t fewer = 0; fewer < 8; ++fewer) {
      CheckWindow(kernel, 2, 1, kMaxAveragedShorts - fewer, random);
    }
  }
}

}  // namespace kernsmith::testing
