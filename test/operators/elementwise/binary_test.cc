#include "kernsmith/binary.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "src/base/random.h"
#include "src/base/sizes.h"
#include "src/base/text.h"
#include "src/operators/elementwise/broadcast.h"
#include "test/harness/expect.h"
#include "test/harness/guarded_buffer.h"
#include "test/reference/elementwise/elementwise.h"

namespace kernsmith::testing {
namespace {

using enum BinaryOp;

// Runs its tasks last to first, which shows any that depends on an earlier one.
class BackwardExecutor final : public Executor {
 public:
  size_t concurrency() const override { return 3; }
  void Run(size_t count, Task task, void* context) override {
    tasks += count;
    while (count > 0) task(context, --count);
  }
  size_t tasks = 0;
};

// The element of an operand that goes into one of the output's.
size_t SourceIndex(size_t index, const Shape& output, const Shape& operand) {
  size_t source = 0, stride = 1;
  for (size_t i = 1; i <= operand.size(); ++i) {
    const size_t size = operand[operand.size() - i];
    source += index % output[output.size() - i] % size * stride;
    index /= output[output.size() - i];
    stride *= size;
  }
  return source;
}

// Subtracts small whole numbers, which every type does exactly. `encode` makes them elements.
template <class T>
void CheckSubtraction(TensorFormat format, T (*encode)(int), const Shape& a_shape,
                      const Shape& b_shape, Guard guard, Executor* executor = nullptr) {
  SCOPED_TRACE(Concat(format.type, " ", a_shape, " - ", b_shape));
  const auto binary =
      Binary::Create(kSubtract, {format, format, format}, a_shape, b_shape, {}, executor);
  ASSERT_TRUE(IsOk(binary));
  const Shape& shape = binary->output_shape();
  Random random;
  const std::vector<int> x = random.Ints(SaturatingProduct(a_shape), -60, 60);
  const std::vector<int> y = random.Ints(SaturatingProduct(b_shape), -60, 60);
  const GuardedBuffer<T> a(x.size(), guard), b(y.size(), guard);
  std::transform(x.begin(), x.end(), a.begin(), encode);
  std::transform(y.begin(), y.end(), b.begin(), encode);
  std::vector<T> expected(SaturatingProduct(shape));
  for (size_t i = 0; i < expected.size(); ++i) {
    expected[i] = encode(x[SourceIndex(i, shape, a_shape)] - y[SourceIndex(i, shape, b_shape)]);
  }

  const GuardedBuffer<T> output(expected.size(), guard);
  binary->Run(a.data(), b.data(), output.data());
  ASSERT_TRUE(SameElements(output, expected));
  const GuardedBuffer<T>& whole = a.size() == expected.size() ? a : b;
  if (whole.size() != expected.size()) return;
  binary->Run(a.data(), b.data(), whole.data());
  ASSERT_TRUE(SameElements(whole, expected)) << "in place";
}

float AsFloat(int value) { return static_cast<float>(value); }
uint16_t AsHalf(int value) { return reference::ToHalf(value); }
int8_t AsCode(int value) { return static_cast<int8_t>(value); }

TEST(Binary, BroadcastsRandomShapes) {
  Random random;
  for (int trial = 0; trial < 600; ++trial) {
    Shape a, b;
    size_t elements = 1;
    for (size_t rank = random.Int(0, 6); rank > 0; --rank) {
      size_t size = random.Pick({1, 2, 3, 3, 5, 17, 70, 600});
      if (elements * size > 4000) size = 2;
      elements *= size;
      const int repeated = random.Int(0, 2);
      a.push_back(repeated == 1 ? 1 : size);
      b.push_back(repeated == 2 ? 1 : size);
    }
    Shape& shorter = trial % 2 == 0 ? a : b;
    shorter.erase(shorter.begin(), shorter.begin() + random.Int<size_t>(0, shorter.size() / 2));
    const Guard guard = kBothGuards[random.Int(0, 1)];
    if (trial % 3 == 0) CheckSubtraction({}, AsFloat, a, b, guard);
    if (trial % 3 == 1) CheckSubtraction({DataType::kFloat16}, AsHalf, a, b, guard);
    if (trial % 3 == 2) CheckSubtraction({DataType::kInt8, 1, 0}, AsCode, a, b, guard);
  }
}

TEST(Binary, SharesOnlyLargeWorkAmongThreads) {
  const Shape large[][2] = {{{50001}, {50001}},
                            {{}, {40000}},
                            {{9001, 3}, {3}},
                            {{2, 1, 17000}, {2, 1}},
                            {{5, 2000, 1}, {5, 1, 3}}};
  BackwardExecutor executor;
  CheckSubtraction({}, AsFloat, {40, 30}, {30}, Guard::kAfter, &executor);
  EXPECT_EQ(executor.tasks, 0u);
  for (const auto& [a, b] : large) {
    executor.tasks = 0;
    CheckSubtraction({}, AsFloat, a, b, Guard::kAfter, &executor);
    EXPECT_GE(executor.tasks, 2u);
  }
}

TEST(Binary, MakesLongCallsOfAShortInnerAxis) {
  const Shape image = {224, 224, 3};
  for (const Shape& shape : {image, Shape{3}, Shape{224, 224, 1}}) {
    EXPECT_GT(Broadcast(shape, image, 4, true, 1024).line(), 500u);
  }
  // A long axis is read where it lies.
  EXPECT_EQ(Broadcast({100, 1}, {100, 300}, 4, true, 1024).access(), Broadcast::Access::kScalar);
}

TEST(Binary, RunsEmptyTensors) {
  const auto binary = Binary::Create(kAdd, {}, {2, 0, 1}, {1, 3});
  ASSERT_TRUE(IsOk(binary));
  EXPECT_TRUE(SameElements(binary->output_shape(), Shape{2, 0, 3}));
  binary->Run(nullptr, nullptr, nullptr);
}

TEST(Binary, ClampsOnlyWhenAsked) {
  const float a[] = {1, -1, 0, 9}, b[] = {0, 0, 0, 2};
  float output[4];
  Binary::Create(kDivide, {}, {4}, {4})->Run(a, b, output);
  EXPECT_TRUE(output[0] == INFINITY && output[1] == -INFINITY && output[3] == 4.5f);
  Binary::Create(kDivide, {.max = 4}, {4}, {4})->Run(a, b, output);
  EXPECT_TRUE(output[0] == 4 && output[1] == -INFINITY && std::isnan(output[2]) && output[3] == 4);

  const TensorFormat format = {DataType::kUint8, 0.5f, 10};
  uint8_t codes[] = {0, 12, 200};
  Binary::Create(kAdd, {format, format, format, 0, 6}, {3}, {3})->Run(codes, codes, codes);
  EXPECT_TRUE(codes[0] == 10 && codes[1] == 14 && codes[2] == 22);
}

TEST(Binary, RefusesBadShapes) {
  EXPECT_TRUE(FailsWith(Binary::Create(kAdd, {}, {2, 3}, {4}),
                        Concat(Shape{2, 3}, " and ", Shape{4}, " do not broadcast").c_str()));
  EXPECT_TRUE(FailsWith(Binary::Create(kAdd, {}, {0}, {2}), "do not broadcast"));
  EXPECT_TRUE(FailsWith(Binary::Create(kAdd, {}, Shape(7, 1), {}), "more than 6 axes"));
  EXPECT_TRUE(FailsWith(Binary::Create(kAdd, {}, {SIZE_MAX / 9, 1}, {SIZE_MAX / 9}), "too large"));
}

TEST(Binary, RefusesBadParams) {
  const auto create = [](BinaryOp op, const BinaryParams& params) {
    return Binary::Create(op, params, {1}, {1}).status();
  };
  const auto int8 = [](float scale, int32_t zero = 0) {
    return TensorFormat{DataType::kInt8, scale, zero};
  };
  EXPECT_TRUE(FailsWith(create(kAdd, {.a = int8(1)}), "int8 and float32"));
  EXPECT_TRUE(FailsWith(create(kAdd, {.min = 2, .max = 1}), "clamp"));
  EXPECT_TRUE(FailsWith(create(kAdd, {.max = NAN}), "clamp"));
  EXPECT_TRUE(FailsWith(create(kAdd, {int8(1), int8(-1), int8(1)}), "second input scale"));
  EXPECT_TRUE(FailsWith(create(kAdd, {int8(1, 128), int8(1), int8(1)}), "zero point 128"));
  EXPECT_TRUE(FailsWith(create(kAdd, {int8(1), int8(1), int8(0)}), "output scale is 0"));
  EXPECT_TRUE(FailsWith(create(kMultiply, {int8(1e30f), int8(1e30f), int8(1)}), "not finite"));
  EXPECT_TRUE(FailsWith(create(kCopySign, {int8(1), int8(1), int8(1)}), "no copy sign for int8"));
}

TEST(Binary, TakesAKernelByName) {
  const auto capped = Binary::Create(kAdd, {}, {9}, {9}, {.max_isa = "scalar"});
  ASSERT_TRUE(IsOk(capped));
  const KernelOptions options = {.kernel = capped->kernel_name()};
  EXPECT_NE(options.kernel.find("_scalar_"), std::string::npos);
  EXPECT_EQ(Binary::Create(kAdd, {}, {9}, {9}, options)->kernel_name(), options.kernel);
  EXPECT_TRUE(FailsWith(Binary::Create(kDivide, {}, {9}, {9}, options), "another operation"));
}

}  // namespace
}  // namespace kernsmith::testing
