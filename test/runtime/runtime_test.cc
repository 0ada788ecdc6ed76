#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "src/base/random.h"
#include "src/base/sizes.h"
#include "src/base/text.h"
#include "src/networks/mobilenet.h"
#include "test/harness/environment.h"
#include "test/harness/expect.h"
#include "test/models/harness.h"
#include "test/operators/base/backward_executor.h"

namespace kernsmith::testing {
namespace {

constexpr TensorFormat kCodes = {DataType::kInt8, 0.05f, 3};

TensorId RandomWeights(TestGraph& graph, const Shape& shape, size_t outputs, Random& random) {
  const size_t count = SaturatingProduct(shape), depth = count / outputs;
  // This keeps the results spread over their codes.
  const float scale = 1 / (70 * std::sqrt(static_cast<float>(depth)));
  return graph.Constant(shape, {DataType::kInt8, scale, 0}, RandomBytes(count, random.Bits()));
}

// Convolutions of any geometry, with residual sums and activations between them.
Result<GraphHandle> RandomChain(uint64_t seed, Shape& input_shape) {
  Random random(seed);
  TestGraph graph;
  size_t channels = random.Int<size_t>(1, 12);
  input_shape = {random.Int<size_t>(1, 2), random.Int<size_t>(1, 60), random.Int<size_t>(1, 24),
                 channels};
  TensorId x = graph.Input(input_shape, kCodes), block_input = x;
  for (int layer = random.Int(2, 6); layer > 0; --layer) {
    const size_t window = random.Pick<size_t>({1, 1, 2, 3, 3, 5});
    const int stride = random.Pick({1, 1, 1, 2, 3});
    Attributes attributes = {{"padding", Padding::kSame},
                             {"stride_height", stride},
                             {"stride_width", stride},
                             {"dilation_height", random.Pick({1, 1, 1, 3})}};
    // Large pads give bands that read no row at all.
    const bool pads = random.Int(0, 4) == 0;
    if (pads)
      attributes.push_back(
          {"pads", std::vector<int64_t>{random.Int(0, 9), random.Int(0, 9), 1, 0}});
    const size_t before = channels;
    if (random.Int(0, 1) == 0) {
      x = graph.Apply("DEPTHWISE_CONV_2D",
                      {x, RandomWeights(graph, {1, window, window, channels}, channels, random)},
                      attributes);
    } else {
      channels = random.Pick<size_t>({before, before, 7, 24});
      x = graph.Apply(
          "CONV_2D",
          {x, RandomWeights(graph, {channels, window, window, before}, channels, random)},
          attributes);
    }
    if (channels != before || stride != 1 || pads) block_input = kNoTensor;
    if (block_input != kNoTensor && random.Int(0, 1) == 0) {
      x = graph.Apply(
          "SUB", random.Int(0, 1) == 0 ? std::vector{x, block_input} : std::vector{block_input, x});
      block_input = x;
    }
    if (random.Int(0, 3) == 0)
      x = graph.Apply(random.Pick<const char*>({"RELU", "HARD_SWISH"}), {x});
  }
  return graph.Finish({x});
}

TEST(Runtime, FusionAndThreadsChangeNoByte) {
  size_t chained_convolutions = 0;
  for (size_t seed = 1; seed <= 120; ++seed) {
    Shape shape;
    const Result<GraphHandle> graph = RandomChain(seed, shape);
    const std::vector<Bytes> inputs = {RandomBytes(SaturatingProduct(shape), seed)};
    const std::vector<Bytes> expected =
        RunGraph(graph, {.choice = {TestCpu()}, .keep_nodes = true}, inputs);

    // With a tiny cache, small tensors go in bands too.
    CompileOptions options = {.choice = {TestCpu()}, .workers = 1 + seed % 3};
    options.choice.cpu.l2_bytes = size_t{4096} << seed % 5;
    BackwardExecutor executor(1 + seed / 3 % 4);
    const auto instance = MakeInstance(graph, options, &executor);
    ASSERT_TRUE(IsOk(instance));
    (*instance)->machine().set_observer(
        [&](const Plan& plan, const ScheduledStep& step, auto, auto) {
          for (size_t i = 1; i < step.node_count; ++i) {
            chained_convolutions +=
                plan.schedule.nodes[step.first_node + i].node->op->traits.product ? 1 : 0;
          }
        });
    ASSERT_EQ(*RunInstance(**instance, inputs), expected) << "seed " << seed;
  }
  EXPECT_GT(chained_convolutions, 50u);
}

TEST(Runtime, AnOutputMayBeAnInputACopyOrListedTwice) {
  TestGraph graph;
  const TensorId input = graph.Input({1, 1, 40}, kCodes);
  const TensorId sum = graph.Apply("ADD", {input, input});
  const TensorId squeezed = graph.Apply("SQUEEZE", {sum});
  const TensorId again = graph.Apply("SQUEEZE", {sum});
  const TensorId view = graph.Apply("SQUEEZE", {input});
  const Bytes bytes = RandomBytes(40);
  Bytes doubled = bytes;
  for (char& code : doubled) {
    code = static_cast<char>(std::clamp(2 * static_cast<int8_t>(code) - 3, -128, 127));
  }
  EXPECT_EQ(RunGraph(graph.Finish({squeezed, input, squeezed, again, view}),
                     {.choice = {TestCpu()}}, {bytes}),
            (std::vector{doubled, bytes, doubled, doubled, bytes}));
}

TEST(Runtime, ALongGraphReusesItsArena) {
  TestGraph graph;
  TensorId x = graph.Input({32, 32}, kCodes);
  const TensorId order = graph.Integers({1, 0});
  for (int i = 0; i < 2000; ++i)
    x = graph.Apply("MAXIMUM", {graph.Apply("TRANSPOSE", {x, order}), x});
  const auto instance = MakeInstance(graph.Finish({x}), {.choice = {TestCpu()}});
  ASSERT_TRUE(IsOk(instance));
  EXPECT_LE(
      (*instance)->machine().arena_bytes() - (*instance)->machine().scheduler().reserved_bytes(),
      3 * 1024u);
}

TEST(Runtime, AForcedKernelMustSuitALayer) {
  TestGraph graph;
  const TensorId y = graph.Apply("RELU", {graph.Input({8}, kCodes)});
  const KernelInfo stranger = {.name = "stranger", .family = "none"};
  EXPECT_TRUE(FailsWith(
      MakeInstance(graph.Finish({y}), {.choice = {.cpu = TestCpu(), .forced = &stranger}}),
      "stranger suits no layer"));
}

TEST(BuiltInNetworks, KeepTheirActivationsSpreadAndUseVectorKernels) {
  for (const auto& [name, graph] : {std::pair("mobilenet_v1", BuildMobileNetV1()),
                                    std::pair("mobilenet_v2", BuildMobileNetV2())}) {
    std::string checksums;
    const Observer observer = [&](const Node& node, std::string_view codes) {
      checksums += Concat(Crc32(codes), " ");
      if (node.Is("SOFTMAX")) return;
      std::array<size_t, 256> counts = {};
      for (const char code : codes) ++counts[static_cast<uint8_t>(code)];
      EXPECT_GT(256 - std::ranges::count(counts, 0u), 64) << name << " layer " << node.index;
      EXPECT_LT(counts[0x7F], codes.size() / 20) << name << " layer " << node.index;
      EXPECT_LT(counts[0x80], codes.size() / 2) << name << " layer " << node.index;
    };
    RunGraph(graph, {.choice = {TestCpu()}}, {RandomBytes(size_t{224} * 224 * 3)}, nullptr,
             observer);
    std::puts(Concat("digest ", name, " ", Crc32(checksums)).c_str());

    const auto instance = MakeInstance(graph, {.choice = {TestCpu()}});
    for (const PlannedNode& planned : (*instance)->PlannedNodes(0)) {
      if (planned.node->Is("SOFTMAX")) continue;
      EXPECT_NE(planned.kernel->isa, Isa::kScalar) << planned.kernel->name;
    }
  }
}

}  // namespace
}  // namespace kernsmith::testing
