#include "src/operators/fft/real_fft.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <complex>
#include <numbers>
#include <vector>

#include "test/operators/base/run_step.h"

namespace kernsmith::testing {
namespace {

std::complex<double> Bin(const RealFftParams& p, const float* image, size_t v, size_t u) {
  std::complex<double> sum;
  for (size_t y = 0; y < std::min(p.height, p.input_height); ++y) {
    for (size_t x = 0; x < std::min(p.width, p.input_width); ++x) {
      const double turns = static_cast<double>(v * y) / static_cast<double>(p.height) +
                           static_cast<double>(u * x) / static_cast<double>(p.width);
      sum += double{image[y * p.input_width + x]} * std::polar(1.0, -2 * std::numbers::pi * turns);
    }
  }
  return sum;
}

TEST(RealFftTest, IsTheDefinitionOnCroppedAndPaddedInputs) {
  for (uint64_t seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const RealFftParams p = {.batch = random.Pick<size_t>({1, 2, 9}),
                             .input_height = random.Int<size_t>(1, 5),
                             .input_width = random.Int<size_t>(1, 20),
                             .height = size_t{1} << random.Int(0, 3),
                             .width = size_t{1} << random.Int(0, 5)};
    const size_t bins = p.width / 2 + 1, image_size = p.input_height * p.input_width;
    const std::vector<float> input = random.Floats(p.batch * image_size, -1, 1);
    const std::vector output =
        RunStep<float>(PlanRealFft(p, AnyChoice(random)), input, 2 * p.batch * p.height * bins);
    ASSERT_FALSE(output.empty());
    for (size_t i = 0; i < output.size() / 2; ++i) {
      const std::complex<double> expected =
          Bin(p, &input[i / bins / p.height * image_size], i / bins % p.height, i % bins);
      ASSERT_NEAR(output[2 * i], expected.real(), 1e-5) << "bin " << i;
      ASSERT_NEAR(output[2 * i + 1], expected.imag(), 1e-5) << "bin " << i;
    }
  }
}

}  // namespace
}  // namespace kernsmith::testing
