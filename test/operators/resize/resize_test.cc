#include "src/operators/resize/resize.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "test/operators/base/run_step.h"

namespace kernsmith::testing {
namespace {

constexpr DataType kInt8 = DataType::kInt8, kUint8 = DataType::kUint8, kInt16 = DataType::kInt16;

// The real-number result.
template <class T>
std::vector<double> Interpolated(const std::vector<T>& values, const Shape& shape,
                                 const ResizeParams& params) {
  const auto position = [&](size_t index, size_t input, size_t output) {
    const auto i = static_cast<double>(index), last = static_cast<double>(input - 1);
    const double step = static_cast<double>(input) / static_cast<double>(output);
    if (params.align_corners) return output == 1 ? 0 : i * last / static_cast<double>(output - 1);
    return std::clamp(params.half_pixel_centers ? (i + 0.5) * step - 0.5 : i * step, 0.0, last);
  };
  std::vector<double> result(shape[0] * params.height * params.width * shape[3]);
  for (size_t i = 0; i < result.size(); ++i) {
    const size_t pixel = i / shape[3], row = pixel / params.width;
    const double y = position(row % params.height, shape[1], params.height);
    const double x = position(pixel % params.width, shape[2], params.width);
    const auto at = [&](double down, double across) -> double {
      const size_t input_row = row / params.height * shape[1] + static_cast<size_t>(down);
      return values[(input_row * shape[2] + static_cast<size_t>(across)) * shape[3] + i % shape[3]];
    };
    const auto along = [&](double down) {
      return std::lerp(at(down, std::floor(x)), at(down, std::ceil(x)), x - std::floor(x));
    };
    result[i] = std::lerp(along(std::floor(y)), along(std::ceil(y)), y - std::floor(y));
  }
  return result;
}

struct Case {
  Shape shape;
  ResizeParams params;
};

// Small images; then sizes that cross the edges of tiles, and axes too long for float positions.
std::vector<Case> Cases(Random& random) {
  std::vector<Case> cases = {{{2, 3, 5, 1}, {9, 600}},      {{1, 2, 7, 21}, {2, 200}},
                             {{1, 3, 2, 2050}, {4, 3}},     {{2, 40, 1, 2}, {300, 2}},
                             {{1, 1, 640, 1}, {1, 1920}},   {{1, 1, 200001, 1}, {1, 1003}},
                             {{1, 200001, 1, 1}, {1003, 1}}};
  for (int i = 0; i < 60; ++i) {
    cases.push_back({{random.Int<size_t>(1, 2), random.Int<size_t>(1, 7), random.Int<size_t>(1, 7),
                      random.Pick<size_t>({1, 3, 19})},
                     {random.Int<size_t>(1, 12), random.Int<size_t>(1, 12)}});
  }
  for (size_t i = 0; i < cases.size(); ++i) {
    cases[i].params.align_corners = i % 3 == 0;
    cases[i].params.half_pixel_centers = i % 3 == 1;
  }
  return cases;
}

template <class T>
void ExpectNearestCodes(const std::vector<T>& actual, const std::vector<double>& codes,
                        const TensorFormat& input, const TensorFormat& output) {
  ASSERT_EQ(actual.size(), codes.size());
  const CodeRange range = FullRange(output.type);
  for (size_t i = 0; i < codes.size(); ++i) {
    const double code =
        (codes[i] - input.zero_point) * input.scale / output.scale + output.zero_point;
    ASSERT_NEAR(actual[i], std::clamp<double>(code, range.min, range.max), 0.75) << i;
  }
}

TEST(ResizeBilinear, EachAlignment) {
  const auto resize = [](ResizeParams params, const std::vector<float>& expected) {
    const StepResult step =
        PlanResizeBilinear({1, 1, 2, 1}, params, kFloats, kFloats, kFloats.type, {});
    EXPECT_TRUE(
        SameElements(RunStep<float>(step, std::vector<float>{0, 12}, params.width), expected));
  };
  resize({.width = 4}, {0, 6, 12, 12});
  resize({.width = 5, .align_corners = true}, {0, 3, 6, 9, 12});
  resize({.width = 4, .half_pixel_centers = true}, {0, 3, 9, 12});
}

TEST(ResizeBilinear, FloatsAreAccurateAtEverySize) {
  Random random;
  for (const auto& [shape, params] : Cases(random)) {
    const std::vector<float> values = random.Floats(SaturatingProduct(shape), -8, 8);
    const std::vector<double> expected = Interpolated(values, shape, params);
    const auto actual = RunStep<float>(
        PlanResizeBilinear(shape, params, kFloats, kFloats, kFloats.type, AnyChoice(random)),
        values, expected.size());
    ASSERT_EQ(actual.size(), expected.size());
    for (size_t i = 0; i < actual.size(); ++i) ASSERT_NEAR(actual[i], expected[i], 4e-6) << i;
  }
}

TEST(ResizeBilinear, BytesAreNearTheRealResultAtEverySizeAndScale) {
  Random random;
  for (const auto& [shape, params] : Cases(random)) {
    const TensorFormat input = AnyCodeFormat(random, 0.1f);
    const TensorFormat other =
        AnyCodeFormat(random, random.Pick({0.1f, 0.03f, 1.0f, 1e-4f, 2e-5f}));
    const std::vector<int32_t> codes = AnyCodes(random, shape, input.type);
    const std::vector<double> expected = Interpolated(codes, shape, params);
    for (const TensorFormat& output : {Recode(input, other.type), other}) {
      const StepResult step =
          PlanResizeBilinear(shape, params, input, output, input.type, AnyChoice(random));
      ExpectNearestCodes(
          RunOnCodes(step, codes, input.type, input.type, output.type, expected.size()), expected,
          input, Recode(output, input.type));
    }
  }
}

TEST(ResizeBilinear, ShortsAreNearTheRealResultAtEverySizeAndScale) {
  Random random;
  for (const auto& [shape, params] : Cases(random)) {
    const TensorFormat input = {kInt16, 0.1f};
    const TensorFormat output = {kInt16, random.Pick({0.1f, 0.1f, 0.03f, 1.0f, 0.005f})};
    const auto codes = random.Ints<int16_t>(SaturatingProduct(shape), INT16_MIN, INT16_MAX);
    const std::vector<double> expected = Interpolated(codes, shape, params);
    const StepResult step =
        PlanResizeBilinear(shape, params, input, output, kInt16, AnyChoice(random));
    ExpectNearestCodes(RunStep<int16_t>(step, codes, expected.size()), expected, input, output);
  }
}

TEST(ResizeBilinear, CodesDoNotDependOnTheirStorage) {
  const auto check = [](Requantization mode, const std::vector<int32_t>& expected) {
    const TensorFormat declared = {kInt8, 1, 0};
    for (const DataType stored : {kInt8, kUint8}) {
      const StepResult step =
          PlanResizeBilinear({1, 2, 2, 1}, {3, 3, true}, Recode(declared, stored), declared, kInt8,
                             {.requantization = mode});
      EXPECT_TRUE(
          SameElements(RunOnCodes(step, {-128, 127, -3, 0}, kInt8, stored, kInt8, 9), expected));
    }
  };
  check(Requantization::kFp32, {-128, 0, 127, -65, -1, 64, -3, -1, 0});
  check(Requantization::kTflite, {-128, -1, 127, -66, -1, 64, -3, -2, 0});
}

// From 2 to 1365 pixels, a step of 1.5 / 1024 is rounded to 2 / 1024 and runs off the image.
TEST(ResizeBilinear, TfliteModeDriftsButStaysInside) {
  const TensorFormat format = {kInt8, 1, 0};
  const StepResult step = PlanResizeBilinear({1, 1, 2, 1}, {1, 1365}, format, format, kInt8,
                                             {.requantization = Requantization::kTflite});
  const std::vector<int32_t> codes = RunOnCodes(step, {0, 100}, kInt8, kInt8, kInt8, 1365);
  EXPECT_EQ(codes.at(256), 50);
  EXPECT_EQ(codes.at(1364), 100);
}

TEST(ResizeNearest, EachAlignment) {
  const auto resize = [](ResizeParams params, const std::vector<int8_t>& expected) {
    const StepResult step = PlanResizeNearest({1, 1, 3, 1}, params, kInt8, {});
    EXPECT_TRUE(
        SameElements(RunStep<int8_t>(step, std::vector<int8_t>{1, 2, 3}, params.width), expected));
  };
  resize({.width = 5}, {1, 1, 2, 2, 3});
  resize({.width = 5, .align_corners = true}, {1, 2, 2, 3, 3});
  resize({.width = 5, .half_pixel_centers = true}, {1, 1, 2, 3, 3});
}

TEST(ResizeNearest, RepeatsPixelsAcrossStripsAndImages) {
  Random random;
  const Shape shape = {2, 3, 300, 3};
  const auto values = random.Ints<int16_t>(SaturatingProduct(shape), INT16_MIN, INT16_MAX);
  std::vector<int16_t> expected(8 * values.size());
  for (size_t i = 0; i < expected.size(); ++i) {
    expected[i] = values[(i / 1800 / 4 * 300 + i % 1800 / 6) * 3 + i % 3];
  }
  const StepResult step = PlanResizeNearest(shape, {12, 600}, kInt16, {.cpu = TestCpu()});
  EXPECT_TRUE(SameElements(RunStep<int16_t>(step, values, expected.size()), expected));
}

}  // namespace
}  // namespace kernsmith::testing
