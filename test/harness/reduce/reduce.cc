#include "src/kernels/reduce/reduce.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <numeric>
#include <vector>

#include "src/base/random.h"
#include "test/harness/guarded_buffer.h"
#include "test/harness/reduce/floats.h"

namespace kernsmith::testing {
namespace {

struct Problem {
  size_t outputs;
  size_t size;  // Of what goes into one output.
  ReduceDirection direction;
};

std::vector<Problem> Problems() {
  std::vector<Problem> problems;
  Random random;
  for (size_t size = 1; size <= 135; ++size) {
    problems.push_back({random.Int<size_t>(1, 35), size, ReduceDirection::kEachRow});
    problems.push_back({size, random.Int<size_t>(1, 9), ReduceDirection::kEachColumn});
  }
  // Past the runs after which sums are widened, and past the widest tile.
  problems.push_back({2, 40001, ReduceDirection::kEachRow});
  problems.push_back({3, 20000, ReduceDirection::kEachColumn});
  problems.push_back({333, 300, ReduceDirection::kEachColumn});
  return problems;
}

// Calls check(elements, flip, result) for each output. draw(random, mood) makes an element; the
// mood, from 0 to 3, is the same throughout a problem.
template <class Element, class Result, class Draw, class Check>
void CheckEachOutput(const ReduceKernel& kernel, std::initializer_list<uint8_t> flips, Draw draw,
                     Check check) {
  Random random;
  for (const auto [outputs, size, direction] : Problems()) {
    const bool each_row = direction == ReduceDirection::kEachRow;
    ReduceArgs args{.rows = each_row ? outputs : size,
                    .columns = each_row ? size : outputs,
                    .direction = direction,
                    .flip = random.Pick(flips),
                    .divisor = 3};
    args.row_stride = args.columns + random.Pick<size_t>({0, 0, 3});
    std::vector<Element> values((args.rows - 1) * args.row_stride + args.columns);
    const int mood = size > 200 ? 0 : random.Int(0, 3);
    for (Element& value : values) value = draw(random, mood);
    for (const Guard guard : kBothGuards) {
      const GuardedBuffer<Element> input(values, guard);
      const GuardedBuffer<Result> output(outputs, guard);
      args.input = input.data();
      args.output = output.data();
      kernel.run(args);
      for (size_t i = 0; i < outputs; ++i) {
        std::vector<Element> elements(size);
        for (size_t j = 0; j < size; ++j) {
          elements[j] = values[each_row ? i * args.row_stride + j : j * args.row_stride + i];
        }
        ASSERT_TRUE(check(elements, args.flip, output[i]))
            << "output " << i << " of " << args.rows << " x " << args.columns << ", each "
            << (each_row ? "row" : "column");
      }
    }
  }
}

float DrawComparable(Random& random, int mood) {
  if (mood == 0) return random.Float(-100, 100);
  if (mood == 1) return random.Pick({0.0f, -0.0f, -0.0f, -1.0f});
  if (mood == 2) return random.Pick({NAN, -INFINITY, -INFINITY, INFINITY});
  return random.Int(0, 30) == 0 ? NAN : static_cast<float>(random.Int(-9, 9));
}

uint8_t DrawByte(Random& random, int mood) {
  return static_cast<uint8_t>(mood == 0   ? random.Int(250, 255)
                              : mood == 1 ? random.Int(0, 9)
                                          : random.Int(0, 255));
}

void CheckSumOfFloats(const ReduceKernel& kernel) {
  Fingerprint fingerprint;
  CheckEachOutput<float, float>(
      kernel, {0},
      [](Random& random, int mood) {
        return mood == 1 && random.Int(0, 50) == 0 ? INFINITY : random.Float(99, 101);
      },
      [&](const std::vector<float>& elements, uint8_t /*flip*/, float result) {
        fingerprint.Take(result);
        const double expected = std::accumulate(elements.begin(), elements.end(), 0.0) / 3;
        return IsNear(result, expected, std::isinf(expected) ? 0 : 5e-7 * expected);
      });
  EXPECT_EQ(fingerprint.value(), 0x917154B7D4ED3121u);
}

void CheckProductOfFloats(const ReduceKernel& kernel) {
  Fingerprint fingerprint;
  CheckEachOutput<float, float>(
      kernel, {0},
      [](Random& random, int /*mood*/) {
        const float magnitude = random.Float(0.99f, 1.01f);
        return magnitude * random.Pick({1.0f, -1.0f});
      },
      [&](const std::vector<float>& elements, uint8_t /*flip*/, float result) {
        fingerprint.Take(result);
        const double expected =
            std::accumulate(elements.begin(), elements.end(), 1.0, std::multiplies());
        return IsNear(result, expected, 5e-5 * std::fabs(expected));
      });
  EXPECT_EQ(fingerprint.value(), 0x6E75FAA0F9633246u);
}

bool IsExtreme(const std::vector<float>& elements, uint8_t flip, float result) {
  if (std::ranges::any_of(elements, [](float x) { return std::isnan(x); }))
    return std::isnan(result);
  const auto below = [](float a, float b) {
    return a < b || (a == b && std::signbit(a) && !std::signbit(b));
  };
  const float expected =
      flip == 0 ? std::ranges::max(elements, below) : std::ranges::min(elements, below);
  return result == expected && std::signbit(result) == std::signbit(expected);
}

bool IsIndexOfExtreme(std::vector<float> elements, uint8_t flip, int32_t result) {
  for (float& x : elements) x = std::isnan(x) ? -INFINITY : flip == 0 ? x : -x;
  return result == std::ranges::max_element(elements) - elements.begin();
}

template <class Result, class Expected>
void CheckBytes(const ReduceKernel& kernel, Expected expected) {
  CheckEachOutput<uint8_t, Result>(kernel, {0, 0x80, 0xFF, 0x7F}, DrawByte,
                                   [&](std::vector<uint8_t> elements, uint8_t flip, Result result) {
                                     for (uint8_t& byte : elements) byte ^= flip;
                                     return result == static_cast<Result>(expected(elements, flip));
                                   });
}

}  // namespace

void CheckKernel(const ReduceKernel& kernel) {
  using Bytes = std::vector<uint8_t>;
  switch (kernel.operation) {
    case ReduceOperation::kSumFloats:
      return CheckSumOfFloats(kernel);
    case ReduceOperation::kProductFloats:
      return CheckProductOfFloats(kernel);
    case ReduceOperation::kMaxFloats:
      return CheckEachOutput<float, float>(kernel, {0, 0x80}, DrawComparable, IsExtreme);
    case ReduceOperation::kArgMaxFloats:
      return CheckEachOutput<float, int32_t>(kernel, {0, 0x80}, DrawComparable, IsIndexOfExtreme);
    case ReduceOperation::kSumBytes:
      return CheckBytes<uint32_t>(kernel, [](const Bytes& bytes, uint8_t /*flip*/) {
        return std::accumulate(bytes.begin(), bytes.end(), 0);
      });
    case ReduceOperation::kMaxBytes:
      return CheckBytes<uint8_t>(
          kernel, [](const Bytes& bytes, uint8_t flip) { return std::ranges::max(bytes) ^ flip; });
    case ReduceOperation::kArgMaxBytes:
      return CheckBytes<int32_t>(kernel, [](const Bytes& bytes, uint8_t /*flip*/) {
        return std::ranges::max_element(bytes) - bytes.begin();
      });
  }
}

}  // namespace kernsmith::testing
