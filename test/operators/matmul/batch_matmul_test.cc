#include <gtest/gtest.h>

#include <cstdint>
#include <cstring>
#include <vector>

#include "src/base/quantization.h"
#include "src/base/random.h"
#include "src/base/sizes.h"
#include "src/runtime/node_context.h"
#include "test/harness/environment.h"
#include "test/harness/expect.h"
#include "test/harness/guarded_buffer.h"
#include "test/operators/matmul/backward_executor.h"
#include "test/reference/requantize/requantize.h"

namespace kernsmith::testing {
namespace {

// Two batch axes on each side, of which B may leave out the first.
struct Problem {
  size_t a_batches[2] = {1, 1};
  size_t b_batches[2] = {1, 1};
  size_t m = 1, n = 1, k = 1;
  bool adjoint_a = false, adjoint_b = false;
  bool constant_b = false;
  TensorFormat a, b, output;
  KernelChoice choice = {TestCpu()};
};

// Small integers for floats, so that their sums are exact.
class Operand {
 public:
  Operand(const TensorFormat& format, size_t count, Random& random)
      : bytes_(count * ElementSize(format.type), Guard::kAfter) {
    for (size_t i = 0; i < count; ++i) {
      if (IsQuantized(format.type)) {
        const int32_t code = random.Int(FullRange(format.type).min, FullRange(format.type).max);
        bytes_[i] = static_cast<uint8_t>(code);
        values_.push_back(code - format.zero_point);
      } else {
        values_.push_back(random.Int(-9, 9));
        const auto value = static_cast<float>(values_.back());
        std::memcpy(&bytes_[i * sizeof(float)], &value, sizeof(float));
      }
    }
  }

  const void* data() const { return bytes_.data(); }
  int32_t operator[](size_t i) const { return values_[i]; }

 private:
  GuardedBuffer<uint8_t> bytes_;
  std::vector<int32_t> values_;
};

std::vector<int32_t> Sums(const Problem& p, const Operand& a, const Operand& b) {
  std::vector<int32_t> sums;
  for (size_t i = 0; i < std::max(p.a_batches[0], p.b_batches[0]); ++i) {
    for (size_t j = 0; j < std::max(p.a_batches[1], p.b_batches[1]); ++j) {
      const size_t a0 = (i % p.a_batches[0] * p.a_batches[1] + j % p.a_batches[1]) * p.m * p.k;
      const size_t b0 = (i % p.b_batches[0] * p.b_batches[1] + j % p.b_batches[1]) * p.k * p.n;
      for (size_t at = 0; at < p.m * p.n; ++at) {
        const size_t m = at / p.n, n = at % p.n;
        int32_t sum = 0;
        for (size_t k = 0; k < p.k; ++k) {
          sum += a[a0 + (p.adjoint_a ? k * p.m + m : m * p.k + k)] *
                 b[b0 + (p.adjoint_b ? n * p.k + k : k * p.n + n)];
        }
        sums.push_back(sum);
      }
    }
  }
  return sums;
}

std::vector<uint8_t> ExpectedBytes(const Problem& p, const std::vector<int32_t>& sums) {
  std::vector<uint8_t> bytes(sums.size() * ElementSize(p.output.type));
  const float product = p.a.scale * p.b.scale;
  for (size_t i = 0; i < sums.size(); ++i) {
    if (IsQuantized(p.output.type)) {
      const ChannelScale scale = {
          product / p.output.scale,
          static_cast<double>(product) / static_cast<double>(p.output.scale)};
      const CodeRange range = FullRange(p.output.type);
      bytes[i] = static_cast<uint8_t>(reference::RequantizeToCode(
          sums[i], scale, p.choice.requantization, p.output.zero_point, range.min, range.max));
    } else {
      const auto value = static_cast<float>(sums[i]);
      std::memcpy(&bytes[i * sizeof(float)], &value, sizeof(float));
    }
  }
  return bytes;
}

::testing::AssertionResult Multiplies(const Problem& p, Random& random, Executor* executor) {
  Shape a_shape = {p.a_batches[0], p.a_batches[1], p.adjoint_a ? p.k : p.m,
                   p.adjoint_a ? p.m : p.k};
  Shape b_shape = {p.b_batches[0], p.b_batches[1], p.adjoint_b ? p.n : p.k,
                   p.adjoint_b ? p.k : p.n};
  const Shape shape = {std::max(a_shape[0], b_shape[0]), std::max(a_shape[1], b_shape[1]), p.m,
                       p.n};
  if (b_shape[0] == 1) b_shape.erase(b_shape.begin());
  const Operand a(p.a, SaturatingProduct(a_shape), random);
  const Operand b(p.b, SaturatingProduct(b_shape), random);
  Graph graph = {
      .tensors = {{.format = p.a, .shape = a_shape},
                  {.format = p.b, .shape = b_shape, .data = p.constant_b ? b.data() : nullptr},
                  {.format = p.output, .shape = shape}}};
  const Node node = {.inputs = {0, 1},
                     .outputs = {2},
                     .options = {.adjoint_a = p.adjoint_a, .adjoint_b = p.adjoint_b}};
  NodeContext context(graph, node, p.choice);
  const StepResult step = PrepareBatchMatMul(context);
  if (!step.ok()) return IsOk(step);

  const std::vector<uint8_t> expected = ExpectedBytes(p, Sums(p, a, b));
  const GuardedBuffer<uint8_t> output(expected.size(), Guard::kAfter);
  const size_t stride = (*step)->scratch_bytes();
  const GuardedBuffer<std::byte> scratch(
      stride * (executor != nullptr ? executor->concurrency() : 1), Guard::kAfter);
  const void* inputs[] = {a.data(), context.is_taken(1) ? nullptr : b.data()};
  void* outputs[] = {output.data()};
  (*step)->Run({inputs, outputs, scratch.data(), stride, executor});
  return SameElements(output, expected) << " with " << (*step)->kernel()->name;
}

void DrawFormats(Problem& p, DataType type, Random& random) {
  const auto format = [&](float scale) -> TensorFormat {
    if (!IsQuantized(type)) return {};
    return {type, scale, random.Int(FullRange(type).min, FullRange(type).max)};
  };
  p.a = format(random.Pick({0.5f, random.Float(0.1f, 1)}));
  p.b = format(random.Pick({0.25f, 0.25f, random.Float(0.1f, 1), 0.0f}));
  p.output = format(random.Pick({32.0f, 64.0f, random.Float(20, 200), 1e-12f, 1e12f}));
  p.choice.requantization =
      random.Pick({Requantization::kFp32, Requantization::kRndnu, Requantization::kTflite});
}

constexpr DataType kTypes[] = {DataType::kFloat32, DataType::kInt8, DataType::kUint8};

TEST(BatchMatMul, BroadcastsAndTransposesEveryType) {
  Random random;
  for (int round = 0; round < 300; ++round) {
    Problem p;
    for (size_t axis = 0; axis < 2; ++axis) {
      p.a_batches[axis] = random.Pick<size_t>({1, 2 + axis});
      p.b_batches[axis] = random.Pick<size_t>({1, 2 + axis});
    }
    for (size_t* size : {&p.m, &p.n, &p.k}) *size = random.Pick<size_t>({1, 2, 7, 19});
    for (bool* flag : {&p.adjoint_a, &p.adjoint_b, &p.constant_b}) *flag = random.Int(0, 1) == 1;
    DrawFormats(p, kTypes[round % 3], random);
    ASSERT_TRUE(Multiplies(p, random, nullptr)) << "round " << round;
  }
}

TEST(BatchMatMul, RunsLargeProductsInBandsAndSharesThem) {
  Random random;
  for (const DataType type : kTypes) {
    for (const bool adjoint_a : {false, true}) {
      Problem p = {.m = 101, .n = 17, .k = 1400, .adjoint_a = adjoint_a, .constant_b = adjoint_a};
      DrawFormats(p, type, random);
      if (IsQuantized(type)) p.b.scale = p.output.scale / 8192;
      // The scalar kernels make any host find this worth sharing.
      for (const bool scalar : {false, true}) {
        if (scalar) p.choice.cpu = p.choice.cpu.CappedAt(Isa::kScalar);
        BackwardExecutor executor;
        EXPECT_TRUE(Multiplies(p, random, &executor));
        EXPECT_TRUE(!scalar || executor.tasks > 1);
      }
    }
  }
  BackwardExecutor executor;
  EXPECT_TRUE(Multiplies({.b_batches = {2, 2}, .m = 4, .n = 4, .k = 4}, random, &executor));
  EXPECT_EQ(executor.tasks, 0u);
}

TEST(BatchMatMul, RefusesWhatItCannotRun) {
  const auto refuses = [](const Tensor& a, const Tensor& b, const Tensor& output,
                          const char* cause) {
    Graph graph = {.tensors = {a, b, output}};
    const Node node = {.inputs = {0, 1}, .outputs = {2}};
    const KernelChoice choice = {TestCpu()};
    NodeContext context(graph, node, choice);
    return FailsWith(PrepareBatchMatMul(context), cause);
  };
  const Tensor square = {.shape = {2, 2}};
  const Tensor codes = {
      .format = {DataType::kInt8, 1e30f}, .declared_type = DataType::kInt8, .shape = {2, 2}};
  EXPECT_TRUE(refuses(square, {.shape = {2}}, square, "two axes"));
  EXPECT_TRUE(refuses(square, {.shape = {3, 2}}, square, "depths 2 and 3"));
  EXPECT_TRUE(refuses({.shape = {2, 2, 2}}, {.shape = {3, 2, 2}}, square, "do not broadcast"));
  EXPECT_TRUE(refuses(square, {.shape = {2, 3}}, square, "gives shape"));
  EXPECT_TRUE(refuses(square, codes, square, "not float32 and int8"));
  EXPECT_TRUE(refuses(codes, codes, codes, "not finite"));
}

}  // namespace
}  // namespace kernsmith::testing
