#include <cstdint>
#include <vector>

#include "test/harness/environment.h"
#include "test/harness/expect.h"
#include "test/models/harness.h"

namespace kernsmith::testing {
namespace {

using Floats = std::vector<float>;
using Codes = std::vector<int8_t>;

// The last of `operands` is the output.
Result<GraphHandle> OneNode(const char* op, const std::vector<TensorSpec>& operands,
                            const Attributes& attributes = {}) {
  TestGraph graph;
  std::vector<TensorId> inputs(operands.size() - 1);
  for (size_t i = 0; i < inputs.size(); ++i)
    inputs[i] = graph.Input(operands[i].shape, operands[i].format);
  return graph.Finish({graph.Apply(op, inputs, attributes, &operands.back().format)});
}

template <class T>
void ExpectGives(const Result<GraphHandle>& graph, const std::vector<std::vector<T>>& inputs,
                 const std::vector<T>& expected) {
  std::vector<Bytes> bytes(inputs.size());
  for (size_t i = 0; i < bytes.size(); ++i) bytes[i] = BytesOf(inputs[i]);
  EXPECT_EQ(RunGraph(graph, {.choice = {TestCpu()}}, bytes), std::vector{BytesOf(expected)});
}

TEST(ElementwiseNodes, RunWithAndWithoutBroadcasting) {
  const std::pair<const char*, Floats> cases[] = {
      {"ADD", {-4, 7, 10, 3}},
      {"SUB", {-8, -1, 6, -5}},
      {"MUL", {-12, 12, 16, -4}},
      {"DIV", {-3, 0.75f, 4, -0.25f}},
      {"MINIMUM", {-6, 3, 2, -1}},
      {"MAXIMUM", {2, 4, 8, 4}},
      {"SQUARED_DIFFERENCE", {64, 1, 36, 25}},
      {"PRELU", {-12, 3, 8, -4}},
  };
  const TensorSpec square = {.shape = {2, 2}}, row = {.shape = {2}};
  const Floats a = {-6, 3, 8, -1};
  for (const auto& [op, expected] : cases) {
    SCOPED_TRACE(op);
    ExpectGives(OneNode(op, {square, square, square}), {a, {2, 4, 2, 4}}, expected);
    ExpectGives(OneNode(op, {square, row, square}), {a, {2, 4}}, expected);
  }
}

TEST(ElementwiseNodes, RequantizeAndApplyTheActivation) {
  const auto codes = [](float scale, int32_t zero) {
    return TensorSpec{{DataType::kInt8, scale, zero}, {3}};
  };
  const std::vector<TensorSpec> operands = {codes(1, 1), codes(2, 0), codes(0.5f, -10)};
  const std::vector<Codes> inputs = {{-5, 2, 9}, {1, 1, 1}};
  ExpectGives(OneNode("ADD", operands), inputs, {-18, -4, 10});
  ExpectGives(OneNode("ADD", operands, {{"activation", Activation::kRelu6}}), inputs, {-10, -4, 2});
}

TEST(ElementwiseNodes, Round) {
  const std::vector<TensorSpec> operands(2, {.shape = {3}});
  const std::vector<Floats> x = {{-1.5f, 2.5f, 0.7f}};
  ExpectGives(OneNode("FLOOR", operands), x, {-2, 2, 0});
  ExpectGives(OneNode("CEIL", operands), x, {-1, 3, 1});
  ExpectGives(OneNode("ROUND", operands), x, {-2, 2, 1});
}

TEST(ElementwiseNodes, RefuseWhatTheyCannotRun) {
  const TensorSpec two = {.shape = {2}}, three = {.shape = {3}}, truths = {{DataType::kBool}, {2}};
  const CompileOptions options = {.choice = {TestCpu()}};
  EXPECT_TRUE(
      FailsWith(MakeInstance(OneNode("ADD", {two, three, three}), options), "do not broadcast"));
  EXPECT_TRUE(FailsWith(MakeInstance(OneNode("DIV", {truths, truths, truths}), options), "bool"));
  EXPECT_TRUE(FailsWith(MakeInstance(OneNode("FLOOR", {truths, truths}), options), "bool"));
}

}  // namespace
}  // namespace kernsmith::testing
