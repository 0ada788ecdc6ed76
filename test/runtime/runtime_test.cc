#include <gtest/gtest.h>

#include <algorithm>
#include <array>

#include "src/base/text.h"
#include "src/runtime/mobilenet.h"
#include "test/harness/environment.h"
#include "test/harness/expect.h"
#include "test/models/harness.h"
#include "test/runtime/graph_builder.h"

namespace kernsmith::testing {
namespace {

// Claims more threads than it has, and runs the tasks last first.
class BackwardExecutor final : public Executor {
 public:
  explicit BackwardExecutor(size_t threads) : threads_(threads) {}
  size_t concurrency() const override { return threads_; }
  void Run(size_t count, Task task, void* context) override {
    while (count > 0) task(context, --count);
  }

 private:
  size_t threads_;
};

// Convolutions of any geometry, with residual sums and activations between them.
Graph RandomChain(uint64_t seed, Shape& input_shape) {
  Random random(seed);
  GraphBuilder builder(seed);
  size_t channels = random.Int<size_t>(1, 12);
  input_shape = {random.Int<size_t>(1, 2), random.Int<size_t>(1, 60), random.Int<size_t>(1, 24),
                 channels};
  TensorId x = builder.Input(input_shape), block_input = x;
  for (int layer = random.Int(2, 6); layer > 0; --layer) {
    const size_t window = random.Pick<size_t>({1, 1, 2, 3, 3, 5});
    NodeOptions options = {.stride_height = random.Pick({1, 1, 1, 2, 3}),
                           .dilation_height = random.Pick({1, 1, 1, 3})};
    options.stride_width = options.stride_height;
    // Large pads give bands that read no row at all.
    if (random.Int(0, 4) == 0)
      options.folded_padding = {random.Int(0u, 9u), random.Int(0u, 9u), 1, 0};
    const size_t before = channels;
    if (random.Int(0, 1) == 0) {
      x = builder.Convolution(x, Op::kDepthwiseConv2d, {1, window, window, channels}, options);
    } else {
      channels = random.Pick<size_t>({before, before, 7, 24});
      x = builder.Convolution(x, Op::kConv2d, {channels, window, window, before}, options);
    }
    if (channels != before || options.stride_height != 1 || options.folded_padding[2] != 0) {
      block_input = kNoTensor;
    }
    if (block_input != kNoTensor && random.Int(0, 1) == 0) {
      x = builder.Apply(Op::kSub, random.Int(0, 1) == 0 ? std::vector{x, block_input}
                                                        : std::vector{block_input, x});
      block_input = x;
    }
    if (random.Int(0, 3) == 0) x = builder.Apply(random.Pick({Op::kRelu, Op::kHardSwish}), {x});
  }
  return std::move(builder.graph());
}

TEST(Runtime, FusionAndThreadsChangeNoByte) {
  size_t chained_convolutions = 0;
  for (size_t seed = 1; seed <= 120; ++seed) {
    Shape shape;
    const Graph graph = RandomChain(seed, shape);
    const std::vector<Bytes> inputs = {
        RandomBytes(std::max<size_t>(SaturatingProduct(shape), 1), seed)};
    const std::vector<Bytes> expected =
        RunGraph(graph, {.choice = {TestCpu()}, .keep_operators = true}, inputs);

    // With a tiny cache, small tensors go in bands too.
    CompileOptions options = {.choice = {TestCpu()}, .workers = 1 + seed % 3};
    options.choice.cpu.l2_bytes = size_t{4096} << seed % 5;
    BackwardExecutor executor(1 + seed / 3 % 4);
    ASSERT_EQ(RunGraph(graph, options, inputs, &executor), expected) << "seed " << seed;

    const auto program = Compile(graph, options);
    const Schedule& schedule = (*program)->schedule;
    for (const ScheduledStep& step : schedule.steps) {
      for (size_t i = 1; i < step.layer_count; ++i) {
        chained_convolutions += IsConvolution(schedule.layers[step.first_layer + i].op) ? 1 : 0;
      }
    }
  }
  EXPECT_GT(chained_convolutions, 50u);
}

TEST(Runtime, AnOutputMayBeAnInputACopyOrListedTwice) {
  GraphBuilder builder;
  const TensorId input = builder.Input({1, 1, 40});
  const TensorId sum = builder.Apply(Op::kAdd, {input, input});
  const TensorId squeezed = builder.Apply(Op::kSqueeze, {sum});
  const TensorId again = builder.Apply(Op::kSqueeze, {sum});
  const TensorId view = builder.Apply(Op::kSqueeze, {input});
  builder.graph().outputs = {squeezed, input, squeezed, again, view};
  const Bytes bytes = RandomBytes(40);
  Bytes doubled = bytes;
  for (char& code : doubled) {
    code = static_cast<char>(std::clamp(2 * static_cast<int8_t>(code) - 3, -128, 127));
  }
  EXPECT_EQ(RunGraph(builder.graph(), {.choice = {TestCpu()}}, {bytes}),
            (std::vector{doubled, bytes, doubled, doubled, bytes}));
}

TEST(Runtime, ALongGraphReusesItsArena) {
  GraphBuilder builder;
  TensorId x = builder.Input({1024});
  for (int i = 0; i < 2000; ++i)
    x = builder.Apply(Op::kMaximum, {builder.Apply(Op::kRelu, {x}), x});
  const auto program = Compile(builder.graph(), {.choice = {TestCpu()}});
  ASSERT_TRUE(IsOk(program));
  EXPECT_LE((*program)->memory.arena_bytes, 3 * 1024u);
}

TEST(Runtime, AForcedKernelMustSuitALayer) {
  GraphBuilder builder;
  builder.Apply(Op::kRelu, {builder.Input({8})});
  const KernelInfo stranger = {.name = "stranger", .family = "none"};
  EXPECT_TRUE(
      FailsWith(Compile(builder.graph(), {.choice = {.cpu = TestCpu(), .forced = &stranger}}),
                "stranger suits no layer"));
}

TEST(BuiltInNetworks, KeepTheirActivationsSpreadAndUseVectorKernels) {
  for (const auto& [name, graph] : {std::pair("mobilenet_v1", BuildMobileNetV1()),
                                    std::pair("mobilenet_v2", BuildMobileNetV2())}) {
    std::string checksums;
    const Observer observer = [&](size_t index, std::string_view codes) {
      checksums += Concat(Crc32(codes), " ");
      if (graph.nodes[index].op == Op::kSoftmax) return;
      std::array<size_t, 256> counts = {};
      for (const char code : codes) ++counts[static_cast<uint8_t>(code)];
      EXPECT_GT(256 - std::ranges::count(counts, 0u), 64) << name << " layer " << index;
      EXPECT_LT(counts[0x7F], codes.size() / 20) << name << " layer " << index;
      EXPECT_LT(counts[0x80], codes.size() / 2) << name << " layer " << index;
    };
    RunGraph(graph, {.choice = {TestCpu()}}, {RandomBytes(size_t{224} * 224 * 3)}, nullptr,
             observer);
    std::puts(Concat("digest ", name, " ", Crc32(checksums)).c_str());

    const auto program = Compile(graph, {.choice = {TestCpu()}});
    for (const LayerInfo& layer : (*program)->schedule.layers) {
      if (layer.op == Op::kSoftmax) continue;
      EXPECT_NE(layer.kernel->isa, Isa::kScalar) << layer.kernel->name;
    }
  }
}

}  // namespace
}  // namespace kernsmith::testing
