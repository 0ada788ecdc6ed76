#include "src/operators/matmul/batch_matmul.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <vector>

#include "src/base/quantization.h"
#include "src/base/random.h"
#include "src/base/sizes.h"
#include "test/operators/base/run_step.h"
#include "test/reference/requantize/requantize.h"

namespace kernsmith::testing {
namespace {

constexpr DataType kTypes[] = {DataType::kFloat32, DataType::kInt8, DataType::kUint8,
                               DataType::kInt16};

// Four axes, stored in a random order that keeps one of the last `innermost` innermost.
// If it is dense, only those two may swap.
class Tensor4 {
 public:
  Tensor4(const TensorFormat& format, const std::vector<size_t>& shape, size_t innermost,
          bool is_dense, Random& random)
      : bytes_(SaturatingProduct(shape) * ElementSize(format.type), Guard::kAfter) {
    std::vector<size_t> axes = {0, 1, 2, 3};
    for (int swaps = is_dense ? 0 : random.Int(0, 2); swaps > 0; --swaps) {
      std::swap(axes[random.Int(0, 2)], axes[random.Int(0, 2)]);
    }
    std::swap(axes[3], axes[4 - random.Int<size_t>(1, innermost)]);
    std::vector<size_t> stored(4);
    for (size_t i = 0; i < 4; ++i) stored[axes[i]] = shape[i];
    stack = MatrixStack::Of(format, stored, axes);
  }

  void Fill(Random& random) {
    const DataType type = stack.format.type;
    const bool extreme = random.Int(0, 3) == 0;
    for (size_t i = 0; i < bytes_.size() / ElementSize(type); ++i) {
      if (type == DataType::kFloat32) {
        numbers_.push_back(random.Float(-9, 9));
        Set(i, numbers_.back());
        continue;
      }
      const int32_t code =
          extreme ? FullRange(type).min : random.Int(FullRange(type).min, FullRange(type).max);
      numbers_.push_back(code - stack.format.zero_point);
      Set(i, code);
    }
  }

  size_t Index(size_t i, size_t j, size_t row, size_t column) const {
    return i % stack.shape[0] * stack.strides[0] + j % stack.shape[1] * stack.strides[1] +
           row * stack.strides[2] + column * stack.strides[3];
  }
  double At(size_t i, size_t j, size_t row, size_t column) const {
    return numbers_[Index(i, j, row, column)];
  }
  void Set(size_t index, double value) {
    const size_t size = ElementSize(stack.format.type);
    const auto number = static_cast<float>(value);
    const auto code = static_cast<int32_t>(value);  // Every target is little-endian.
    std::memcpy(&bytes_[index * size],
                size == sizeof(float) ? static_cast<const void*>(&number) : &code, size);
  }
  const GuardedBuffer<uint8_t>& bytes() const { return bytes_; }

  MatrixStack stack;

 private:
  GuardedBuffer<uint8_t> bytes_;
  std::vector<double> numbers_;
};

struct Problem {
  std::vector<size_t> a_shape;
  std::vector<size_t> b_shape;
  TensorFormat a, b, output;
  KernelChoice choice;
  bool packs_b = false;
};

// Floats are summed in order, with one rounding a product if `fuses` and otherwise two.
double Expected(const Problem& p, const Tensor4& a, const Tensor4& b, size_t i, size_t j,
                size_t row, size_t column, bool fuses) {
  double exact = 0;
  float rounded = 0;
  for (size_t k = 0; k < p.a_shape[3]; ++k) {
    const auto x = static_cast<float>(a.At(i, j, row, k));
    const auto y = static_cast<float>(b.At(i, j, k, column));
    exact += static_cast<double>(x) * y;
    rounded = fuses ? std::fma(x, y, rounded) : rounded + x * y;
  }
  if (p.output.type == DataType::kFloat32) return rounded;
  const float product = p.a.scale * p.b.scale;
  const ChannelScale scale = {product / p.output.scale,
                              static_cast<double>(product) / p.output.scale};
  const auto [min, max] = FullRange(p.output.type);
  if (p.output.type == DataType::kInt16) {
    return std::clamp<double>(std::floor(exact * scale.precise + 0.5), min, max);
  }
  return reference::RequantizeToCode(static_cast<int32_t>(exact), scale, p.choice.requantization,
                                     p.output.zero_point, min, max);
}

::testing::AssertionResult Multiplies(const Problem& p, Random& random) {
  const std::vector<size_t> shape = {std::max(p.a_shape[0], p.b_shape[0]),
                                     std::max(p.a_shape[1], p.b_shape[1]), p.a_shape[2],
                                     p.b_shape[3]};
  Tensor4 a(p.a, p.a_shape, 2, false, random), b(p.b, p.b_shape, 2, p.packs_b, random);
  Tensor4 expected(p.output, shape, 1, false, random);
  a.Fill(random);
  b.Fill(random);
  const bool fuses = p.choice.cpu.Has(Isa::kFma3) || p.choice.cpu.Has(Isa::kNeonfma) ||
                     p.choice.cpu.Has(Isa::kRvv) ||
                     (p.choice.cpu.Has(Isa::kNeon) && sizeof(void*) == 8);
  for (size_t at = 0; at < SaturatingProduct(shape); ++at) {
    const size_t column = at % shape[3], row = at / shape[3] % shape[2];
    const size_t j = at / shape[3] / shape[2] % shape[1], i = at / shape[3] / shape[2] / shape[1];
    expected.Set(expected.Index(i, j, row, column), Expected(p, a, b, i, j, row, column, fuses));
  }
  MatrixStack b_stack = b.stack;
  if (p.b_shape[0] == 1) {
    b_stack.shape.erase(b_stack.shape.begin());
    b_stack.strides.erase(b_stack.strides.begin());
  }
  BatchMatMulParams params = {a.stack, b_stack, expected.stack};
  Result<PackedMatrices> packed = PackedMatrices();
  if (p.packs_b) {
    packed = PackMatrices(p.a, random.Pick<size_t>({1, 99}), b_stack, b.bytes().data(), p.choice);
    if (!packed.ok()) return IsOk(packed);
    params.packed_b = &*packed;
  }
  const StepResult step = PlanBatchMatMul(params, p.choice);
  if (!step.ok()) return IsOk(step);
  const GuardedBuffer<uint8_t> output(expected.bytes().size(), Guard::kAfter);
  const Status status =
      RunOnWorkers(**step, {a.bytes().data(), p.packs_b ? nullptr : b.bytes().data()},
                   {output.data()}, random.Pick<size_t>({1, 3}));
  if (!status.ok()) return IsOk(status);
  return SameElements(output, expected.bytes().ToVector()) << " with " << (*step)->kernel()->name;
}

Problem Draw(DataType type, size_t m, size_t n, size_t k, Random& random) {
  Problem p = {.a_shape = {1, 1, m, k}, .b_shape = {1, 1, k, n}, .choice = AnyChoice(random)};
  p.packs_b = type != DataType::kInt16 && random.Int(0, 2) == 0;
  if (type == DataType::kFloat32) return p;
  const bool is_wide = type == DataType::kInt16;
  const auto format = [&](float scale) -> TensorFormat {
    return {type, scale, is_wide ? 0 : random.Int(FullRange(type).min, FullRange(type).max)};
  };
  p.a = format(random.Pick({0.5f, random.Float(0.1f, 1)}));
  p.b = format(random.Pick({0.25f, 0.25f, random.Float(0.1f, 1), 0.0f}));
  const float growth = std::sqrt(static_cast<float>(k)) * (is_wide ? 200.0f : 1.0f);
  p.output = format(random.Pick({16.0f, 16 * growth, random.Float(9, 99) * growth, 1e-12f, 1e12f}));
  p.choice.requantization =
      random.Pick({Requantization::kFp32, Requantization::kRndnu,
                   is_wide ? Requantization::kFp32 : Requantization::kTflite});
  return p;
}

TEST(BatchMatMul, BroadcastsAndTransposesEveryType) {
  Random random;
  for (int round = 0; round < 400; ++round) {
    const auto size = [&] { return random.Pick<size_t>({1, 2, 7, 19}); };
    const size_t m = size(), n = size(), k = size();
    Problem p = Draw(kTypes[round % 4], m, n, k, random);
    for (size_t axis = 0; axis < 2; ++axis) {
      p.a_shape[axis] = random.Pick<size_t>({1, 2 + axis});
      p.b_shape[axis] = random.Pick<size_t>({1, 2 + axis});
    }
    ASSERT_TRUE(Multiplies(p, random)) << "round " << round;
  }
}

TEST(BatchMatMul, GivesTheSameBytesHoweverItIsCut) {
  Random random;
  for (int round = 0; round < 24; ++round) {
    Problem p = round < 20 ? Draw(kTypes[round % 4], random.Pick<size_t>({1, 27}), 21, 530, random)
                           : Draw(kTypes[round % 4], 61, 1400, 2, random);
    p.choice.cpu.l1_bytes = 1024;
    p.choice.cpu.l2_bytes = 4096;
    ASSERT_TRUE(Multiplies(p, random)) << "round " << round;
  }
}

TEST(BatchMatMul, RefusesAScaleThatIsNotFinite) {
  const size_t shape[] = {2, 2};
  const MatrixStack codes = MatrixStack::Of({DataType::kInt8, 1e30f}, shape);
  EXPECT_TRUE(FailsWith(PlanBatchMatMul({codes, codes, codes}, {}), "not finite"));
}

}  // namespace
}  // namespace kernsmith::testing
