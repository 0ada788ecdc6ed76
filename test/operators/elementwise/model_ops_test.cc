#include <cstdint>
#include <vector>

#include "src/runtime/node_context.h"
#include "test/harness/environment.h"
#include "test/harness/expect.h"

namespace kernsmith::testing {
namespace {

using Floats = std::vector<float>;

// The last tensor is the output.
StepResult Prepare(PrepareFunction* prepare, const std::vector<Tensor>& tensors,
                   Activation activation = Activation::kNone) {
  Graph graph = {.tensors = tensors};
  const auto output = static_cast<TensorId>(tensors.size() - 1);
  Node node = {.outputs = {output}, .options = {.activation = activation}};
  for (TensorId id = 0; id < output; ++id) node.inputs.push_back(id);
  const KernelChoice choice = {TestCpu()};
  NodeContext context(graph, node, choice);
  return prepare(context);
}

template <class T>
::testing::AssertionResult Gives(const StepResult& step, const std::vector<T>& a,
                                 const std::vector<T>& b, const std::vector<T>& expected) {
  if (!step.ok()) return IsOk(step);
  std::vector<T> output(expected.size());
  const void* inputs[] = {a.data(), b.data()};
  void* outputs[] = {output.data()};
  (*step)->Run({.inputs = inputs, .outputs = outputs});
  return SameElements(output, expected);
}

TEST(ElementwiseModelOps, RunWithAndWithoutBroadcasting) {
  const struct {
    PrepareFunction* prepare;
    Floats expected;
  } cases[] = {
      {PrepareAdd, {-4, 7, 10, 3}},
      {PrepareSub, {-8, -1, 6, -5}},
      {PrepareMul, {-12, 12, 16, -4}},
      {PrepareDiv, {-3, 0.75f, 4, -0.25f}},
      {PrepareMinimum, {-6, 3, 2, -1}},
      {PrepareMaximum, {2, 4, 8, 4}},
      {PrepareSquaredDifference, {64, 1, 36, 25}},
      {PreparePrelu, {-12, 3, 8, -4}},
  };
  const Tensor square = {.shape = {2, 2}}, row = {.shape = {2}};
  const Floats a = {-6, 3, 8, -1};
  for (const auto& [prepare, expected] : cases) {
    EXPECT_TRUE(Gives(Prepare(prepare, {square, square, square}), a, {2, 4, 2, 4}, expected));
    EXPECT_TRUE(Gives(Prepare(prepare, {square, row, square}), a, {2, 4}, expected));
  }
}

TEST(ElementwiseModelOps, RequantizeAndApplyTheActivation) {
  const auto codes = [](float scale, int32_t zero) {
    return Tensor{.format = {DataType::kInt8, scale, zero}, .shape = {3}};
  };
  const std::vector<Tensor> tensors = {codes(1, 1), codes(2, 0), codes(0.5f, -10)};
  const std::vector<int8_t> a = {-5, 2, 9}, b = {1, 1, 1};
  EXPECT_TRUE(Gives(Prepare(PrepareAdd, tensors), a, b, {-18, -4, 10}));
  EXPECT_TRUE(Gives(Prepare(PrepareAdd, tensors, Activation::kRelu6), a, b, {-10, -4, 2}));
  // As in TensorFlow Lite, codes are compared whatever they mean.
  EXPECT_TRUE(Gives(Prepare(PrepareMaximum, tensors), a, b, {1, 2, 9}));
}

TEST(ElementwiseModelOps, Round) {
  const std::vector<Tensor> tensors(2, {.shape = {3}});
  const Floats x = {-1.5f, 2.5f, 0.7f};
  EXPECT_TRUE(Gives(Prepare(PrepareFloor, tensors), x, {}, {-2, 2, 0}));
  EXPECT_TRUE(Gives(Prepare(PrepareCeil, tensors), x, {}, {-1, 3, 1}));
  EXPECT_TRUE(Gives(Prepare(PrepareRound, tensors), x, {}, {-2, 2, 1}));
}

TEST(ElementwiseModelOps, RefuseWhatTheyCannotRun) {
  const Tensor two = {.shape = {2}}, three = {.shape = {3}};
  const Tensor integers = {
      .format = {DataType::kInt16}, .declared_type = DataType::kInt64, .shape = {2}};
  EXPECT_TRUE(FailsWith(Prepare(PrepareAdd, {two, three, three}), "do not broadcast"));
  EXPECT_TRUE(FailsWith(Prepare(PrepareAdd, {integers, integers, integers}), "no add for int16"));
  EXPECT_TRUE(FailsWith(Prepare(PrepareFloor, {integers, integers}), "float32, not int64"));
}

}  // namespace
}  // namespace kernsmith::testing
