#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "kernsmith/lowbit.h"
#include "src/base/random.h"
#include "test/harness/expect.h"
#include "test/harness/guarded_buffer.h"

namespace kernsmith::testing {
namespace {

constexpr LowbitFormat kFormats[] = {{DataType::kInt8, 19, 45},
                                     {DataType::kInt4, 19, 45},
                                     {DataType::kInt2, 19, 45},
                                     {DataType::kInt4, 19, 128, 64}};

// The weights that QuantizeWeights leaves, after checking that each is within half a scale.
std::vector<double> Rounded(const LowbitFormat& format, const std::vector<float>& weights) {
  const size_t bits = ByteSize(format.type, 8), run = format.block == 0 ? format.k : format.block;
  const GuardedBuffer<uint8_t> codes(ByteSize(format.type, weights.size()), Guard::kAfter);
  const GuardedBuffer<float> scales(weights.size() / run, Guard::kAfter);
  EXPECT_TRUE(IsOk(QuantizeWeights(format, weights.data(), codes.data(), scales.data())));
  std::vector<double> rounded;
  for (size_t i = 0; i < weights.size(); ++i) {
    const int field = (codes[i * bits / 8] >> (i * bits % 8)) % (1 << bits);
    const double scale = scales[i / run];
    rounded.push_back(scale * (field < 1 << (bits - 1) ? field : field - (1 << bits)));
    EXPECT_NEAR(rounded[i], weights[i], 0.5001 * std::abs(scale));
    EXPECT_LE(std::abs(scale) * ((1 << (bits - 1)) - 1), 1.001);  // No weight is larger than 1.
  }
  return rounded;
}

TEST(LowbitMatMul, IsWithinTheRoundingOfTheRows) {
  Random random;
  for (const LowbitFormat& format : kFormats) {
    const size_t n = format.n, k = format.k;
    std::vector<float> weights = random.Floats(n * k, -1, 1);
    std::fill_n(weights.begin(), k, 0.0F);
    const std::vector<double> rounded = Rounded(format, weights);
    const std::vector<float> bias = random.Floats(n, -9, 9);
    Result<LowbitMatMul> product = LowbitMatMul::Quantize(format, weights.data(), bias.data());
    ASSERT_TRUE(IsOk(product));
    for (const size_t m : {0, 1, 9}) {
      const GuardedBuffer<float> a(random.Floats(m * k, -1, 3), Guard::kAfter);
      const GuardedBuffer<float> c(m * n, Guard::kAfter);
      ASSERT_TRUE(IsOk(product->Run(m, a.data(), c.data())));
      for (size_t i = 0; i < c.size(); ++i) {
        double exact = bias[i % n], bound = 1e-5;
        for (size_t j = 0; j < k; ++j) {
          exact += a[i / n * k + j] * rounded[i % n * k + j];
          bound += 0.5 * 4 / 255 * std::abs(rounded[i % n * k + j]);
        }
        ASSERT_NEAR(c[i], exact, bound) << product->kernel_name(m);
      }
    }
  }
}

TEST(LowbitMatMul, KeepsWeightsAtTheirWidth) {
  const LowbitFormat format = {DataType::kInt4, 64, 1024, 32};
  const std::vector<float> weights(format.n * format.k, 1);
  const Result<LowbitMatMul> product = LowbitMatMul::Quantize(format, weights.data());
  ASSERT_TRUE(IsOk(product));
  EXPECT_LT(product->packed_bytes(), weights.size() * 6 / 10);
}

TEST(LowbitMatMul, TheNameOfARetiredKernelStandsForItsSuccessor) {
  const float weight = 1;
  const Result<LowbitMatMul> product = LowbitMatMul::Quantize(
      {DataType::kInt8, 1, 1}, &weight, nullptr, {.kernel = "hybrid_gemm_2x4x1_scalar_mul"});
  ASSERT_TRUE(IsOk(product));
  EXPECT_STREQ(product->kernel_name(1), "lowbit_gemm_s8_2x4_scalar_mul");
}

TEST(LowbitMatMul, SaysWhatIsWrong) {
  std::vector<float> weights(32, 1e9);
  const LowbitFormat whole = {DataType::kInt4, 1, 32}, blocks = {DataType::kInt4, 1, 32, 32};
  const KernelOptions forced = {.kernel = "lowbit_gemm_s8_2x4_scalar_mul"};
  EXPECT_TRUE(FailsWith(LowbitMatMul::Quantize(blocks, weights.data()), "too large for float16"));
  EXPECT_TRUE(
      FailsWith(LowbitMatMul::Quantize(whole, weights.data(), nullptr, forced), "does not suit"));
  EXPECT_TRUE(FailsWith(LowbitMatMul::Quantize(whole, nullptr), "null"));
  EXPECT_TRUE(FailsWith(LowbitMatMul::Create(whole, nullptr, weights.data()), "missing"));
  EXPECT_TRUE(
      FailsWith(LowbitMatMul::Quantize(whole, weights.data())->Run(1, nullptr, nullptr), "null"));
  weights[7] = NAN;
  EXPECT_TRUE(FailsWith(LowbitMatMul::Quantize(whole, weights.data()), "not finite"));
}

}  // namespace
}  // namespace kernsmith::testing
