// Every kind of layer, through the public API and under every ISA cap, against the reference.

#include "kernsmith/convolution.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <memory>
#include <utility>
#include <vector>

#include "kernsmith/executor.h"
#include "src/base/random.h"
#include "test/harness/environment.h"
#include "test/harness/expect.h"
#include "test/operators/convolution/shapes.h"
#include "test/operators/convolution/test_layer.h"

namespace kernsmith::testing {
namespace {

// Checks the shape as int8, uint8, mixed 8-bit, int16, float and hybrid layer.
// Successive calls give each 8-bit type each mode in turn.
class ConvolutionTest : public ::testing::Test {
 protected:
  void Check(const ConvolutionShape& shape, bool fully_connected = false) {
    const LayerTypes mixed = random_.Pick<LayerTypes>({
        {DataType::kInt8, DataType::kInt8, DataType::kUint8},
        {DataType::kUint8, DataType::kInt8, DataType::kInt8},
        {DataType::kUint8, DataType::kInt8, DataType::kUint8},
        {DataType::kInt8, DataType::kUint8, DataType::kInt8},
    });
    size_t turn = calls_++;
    for (const LayerTypes types :
         {kInt8Layer, kUint8Layer, mixed, kInt16Layer, kFloatLayer, kHybridLayer}) {
      TestLayer layer = RandomLayer(shape, types, random_);
      layer.fully_connected = fully_connected;
      const Requantization mode = kAllModes[turn++ % 3];
      EXPECT_TRUE(GivesOnEveryIsa(ReferenceOutput(layer, mode), layer, mode));
    }
  }

  // One layer for each algorithm and arithmetic, with Padding::kSame. `size` is height and width.
  std::vector<TestLayer> LayerOfEachKind(size_t size) {
    std::vector<TestLayer> layers;
    for (const ConvolutionShape& shape : {
             Dense(Same(size, 1), Same(size, 1), 20, 40),
             Dense(Same(size, 3, 2), Same(size, 3, 2), 3, 24),
             Grouped(Same(size, 2), Same(size, 3), 2, 3, 5),
             Depthwise(Same(size, 3), Same(size, 3), 40),
             Depthwise(Same(size, 5, 2), Same(size, 5, 2), 24),
             Depthwise(Same(size, 3, 1, 2), Same(size, 2), 33),
             Depthwise(Same(size, 3), Same(size, 3), 3, 2),
         }) {
      for (const LayerTypes types : {kInt8Layer, kUint8Layer, kFloatLayer, kHybridLayer}) {
        if (shape.depthwise && types.input != types.weights) continue;
        layers.push_back(RandomLayer(shape, types, random_));
        layers.back().same_padding = true;
      }
    }
    return layers;
  }

  Random random_;
  size_t calls_ = 0;
};

TEST_F(ConvolutionTest, Pointwise) {
  for (const size_t inputs : {1, 3, 16, 37}) {
    for (const size_t outputs : {1, 8, 24, 67}) {
      Check(Dense(Same(random_.Int(1, 5), 1), Same(random_.Int(1, 7), 1), inputs, outputs));
    }
  }
  Check(Batched(3, Dense(Same(3, 1), Same(5, 1), 9, 17)));
  Check(Batched(2, Dense(Same(5, 1, 2), Same(6, 1, 2), 12, 20)));
  Check(Dense({.input = 3, .pad_before = 1}, {.input = 4, .pad_after = 2}, 7, 19));
}

TEST_F(ConvolutionTest, CommonDenseWindows) {
  Check(Dense(Same(12, 3, 2), Same(18, 3, 2), 3, 32));
  Check(Dense(Same(9, 3, 2), Same(9, 3, 2), 1, 8));
  Check(Dense(Same(6, 3), Same(7, 3), 16, 16));
  Check(Dense(Same(9, 5, 2), Same(10, 5, 2), 3, 24));
  Check(Dense(Same(11, 7, 2), Same(11, 7, 2), 3, 9));
  Check(Dense({8, 4, 4}, {12, 4, 4}, 3, 18));
  Check(Batched(2, Dense({3, 3}, {4, 4}, 5, 33)));  // The window is the whole image.
}

TEST_F(ConvolutionTest, RandomDenseWindows) {
  for (int i = 0; i < 18; ++i) {
    const Axis height = RandomAxis(random_.Int(1, 3), random_);
    const Axis width = RandomAxis(random_.Int(1, 4), random_);
    const size_t inputs = random_.Int(1, 7);
    Check(Batched(1 + i % 2, Dense(height, width, inputs, random_.Int(1, 19))));
  }
}

TEST_F(ConvolutionTest, Groups) {
  Check(Grouped(Same(4, 1), Same(5, 1), 3, 8, 17));
  Check(Grouped(Same(5, 3), Same(5, 3), 6, 1, 1));  // Depthwise, in the dense layout.
  for (int i = 0; i < 9; ++i) {
    const Axis height = RandomAxis(random_.Int(1, 3), random_);
    const Axis width = RandomAxis(random_.Int(1, 3), random_);
    const size_t inputs = random_.Int(1, 5);
    Check(Batched(1 + i % 2, Grouped(height, width, 2 + i % 3, inputs, random_.Int(1, 6))));
  }
}

TEST_F(ConvolutionTest, FullyConnected) {
  for (const size_t rows : {1, 2, 15}) {
    for (const auto& [inputs, outputs] : {std::pair{1, 1}, {7, 130}, {64, 10}, {259, 33}}) {
      Check(Batched(rows, Dense({}, {}, inputs, outputs)), /*fully_connected=*/true);
    }
  }
  Check(Batched(2, Dense({3}, {2}, 13, 21)), /*fully_connected=*/true);
}

TEST_F(ConvolutionTest, CommonDepthwiseWindows) {
  for (const size_t window : {3, 5}) {
    for (const size_t stride : {1, 2}) {
      for (const size_t channels : {1, 8, 19, 32, 72}) {
        const Axis height = Same(random_.Int(1, 7), window, stride);
        Check(Depthwise(height, Same(random_.Int(1, 9), window, stride), channels));
      }
      Check(Batched(2, Depthwise({7, window, stride}, {8, window, stride}, 16)));
      Check(Depthwise({3, window, stride, 1, 6, 1}, {4, window, stride, 1, 0, 7}, 12));
    }
  }
}

TEST_F(ConvolutionTest, RandomDepthwiseWindows) {
  for (int i = 0; i < 24; ++i) {
    const Axis height = RandomAxis(random_.Int(1, 4), random_);
    const Axis width = RandomAxis(random_.Int(1, 5), random_);
    const size_t channels = random_.Pick({1, 2, 7, 16, 17, 35});
    Check(Batched(1 + i % 2, Depthwise(height, width, channels)));
  }
}

TEST_F(ConvolutionTest, LargeAndDilatedDepthwiseWindows) {
  Check(Depthwise(Same(6, 7), Same(8, 7), 33));
  Check(Depthwise(Same(1, 1), Same(20, 31), 16));
  Check(Depthwise({18, 17}, {19, 18}, 9));
  Check(Depthwise(Same(7, 3, 1, 2), Same(7, 3, 1, 2), 40));
  Check(Depthwise(Same(5, 5, 1, 3), Same(8, 5, 1, 3), 32));
  Check(Depthwise(Same(4, 3, 1, 12), Same(5, 3, 1, 12), 20));  // Only the middle tap is inside.
}

TEST_F(ConvolutionTest, DepthMultipliers) {
  Check(Depthwise(Same(13, 10, 2), Same(10, 8, 2), 1, 8));
  for (const size_t multiplier : {2, 3, 4, 19}) {
    Check(Batched(2, Depthwise(Same(6, 3), Same(5, 3), 1 + 18 / multiplier, multiplier)));
    const Axis height = RandomAxis(3, random_);
    Check(Depthwise(height, RandomAxis(2, random_), 2, multiplier));
  }
}

TEST_F(ConvolutionTest, RowsWiderThanAnyWorkingBuffer) {
  Check(Depthwise(Same(2, 2), Same(1100, 2), 2));
  Check(Depthwise(Same(1, 3, 1, 2), Same(250, 3, 1, 2), 16));
  Check(Dense(Same(2, 2), Same(700, 2), 1, 3));
}

TEST_F(ConvolutionTest, FloatInputWithAWeightZeroPoint) {
  TestLayer layer =
      RandomLayer(Dense(Same(4, 3), Same(5, 3), 5, 19),
                  {DataType::kFloat32, DataType::kUint8, DataType::kFloat32}, random_);
  layer.weight_zero_point = 101;
  EXPECT_TRUE(GivesOnEveryIsa(ReferenceOutput(layer), layer));
}

TEST_F(ConvolutionTest, AnEmptyBatchTouchesNothing) {
  for (TestLayer& layer : LayerOfEachKind(4)) {
    ReplaceInput(layer, {0, 4, 4}, random_);
    EXPECT_TRUE(GivesOnEveryIsa({}, layer));
  }
}

TEST_F(ConvolutionTest, SamePaddingFollowsExplicitPadding) {
  // Padded to 7 by the caller, the image then needs one more on each side.
  const Axis padded = {
      .input = 4, .window = 3, .stride = 2, .pad_before = 2 + 1, .pad_after = 1 + 1};
  const TestLayer layer = RandomLayer(Dense(padded, padded, 3, 5), kInt8Layer, random_);
  LayerParams given(layer);
  given.params.height = given.params.width = {3, 2, 1, 2, 1};
  given.params.padding = Padding::kSame;
  Result<Convolution> convolution = Convolution::Create(given.params, layer.input_size());
  ASSERT_TRUE(IsOk(convolution));
  EXPECT_TRUE(Gives(ReferenceOutput(layer), *convolution, layer));
}

// Create unmaps the weights before it returns, so resizing cannot be reading them again.
TEST_F(ConvolutionTest, ResizesWithoutTheWeights) {
  for (TestLayer& layer : LayerOfEachKind(4)) {
    std::vector<Convolution> convolutions;
    for (const Isa isa : TestIsas()) {
      Result<Convolution> created = Create(layer, {.max_isa = Describe(isa).name});
      ASSERT_TRUE(IsOk(created));
      convolutions.push_back(*std::move(created));
    }
    for (const ImageSize size : {ImageSize{1, 1, 1}, {1, 9, 11}, {3, 2, 5}}) {
      ReplaceInput(layer, size, random_);
      const Expected expected = ReferenceOutput(layer);
      for (Convolution& convolution : convolutions) {
        ASSERT_TRUE(IsOk(convolution.Resize(size)));
        EXPECT_TRUE(Gives(expected, convolution, layer));
      }
    }
  }
}

TEST_F(ConvolutionTest, ARunLeavesNothingForTheNext) {
  for (TestLayer& layer : LayerOfEachKind(5)) {
    Result<Convolution> convolution = Create(layer);
    ASSERT_TRUE(IsOk(convolution));
    for (const Guard guard : kBothGuards) {
      ReplaceInput(layer, layer.input_size(), random_);
      EXPECT_TRUE(Gives(ReferenceOutput(layer), *convolution, layer, guard));
    }
  }
}

// Claims any number of threads but runs the tasks itself, last first, so that every way of
// splitting a layer can be tested on any machine.
class BackwardsExecutor final : public Executor {
 public:
  explicit BackwardsExecutor(size_t concurrency) : concurrency_(concurrency) {}
  size_t concurrency() const override { return concurrency_; }
  void Run(size_t count, Task task, void* context) override {
    most_tasks = std::max(most_tasks, count);
    while (count > 0) task(context, --count);
  }

  size_t most_tasks = 0;

 private:
  size_t concurrency_;
};

// Layers with enough work to be worth sharing: by rows, by images, and by channels.
TEST_F(ConvolutionTest, ThreadsGiveTheSameBytes) {
  Result<std::unique_ptr<Executor>> pool = CreateThreadPool(2);
  ASSERT_TRUE(IsOk(pool));
  BackwardsExecutor seven(7);
  for (const ConvolutionShape& shape : {
           Dense(Same(23, 3), Same(21, 3), 8, 40),
           Dense(Same(18, 3), Same(13, 3), 32, 136),
           Batched(3, Dense(Same(13, 1), Same(14, 1), 48, 50)),
           Dense({}, {}, 600, 700),
           Depthwise(Same(37, 3), Same(33, 3), 72),
           Depthwise(Same(2, 3, 1, 2), Same(40, 7), 512),
           Depthwise(Same(41, 3, 1, 2), Same(40, 4), 11, 3),
       }) {
    for (const LayerTypes types : {kInt8Layer, kUint8Layer, kFloatLayer, kHybridLayer}) {
      if (shape.depthwise && types.input != types.weights) continue;
      const TestLayer layer = RandomLayer(shape, types, random_);
      Result<Convolution> alone = Create(layer);
      ASSERT_TRUE(IsOk(alone));
      const std::vector<double> expected = OutputOf(*alone, layer);
      for (Executor* executor : {pool->get(), static_cast<Executor*>(&seven)}) {
        Result<Convolution> shared = Create(layer, {}, executor);
        ASSERT_TRUE(IsOk(shared));
        EXPECT_TRUE(SameElements(OutputOf(*shared, layer), expected)) << shared->kernel_name();
      }
    }
  }
  EXPECT_GT(seven.most_tasks, 2U);
}

TEST_F(ConvolutionTest, OnlyTheScalarCapRunsScalarKernels) {
  const Isa best = TestIsas().back();
  if (best == Isa::kScalar) GTEST_SKIP() << "this build has no vector ISA";
  for (const TestLayer& layer : LayerOfEachKind(4)) {
    const Result<Convolution> capped = Create(layer, {.max_isa = "scalar"});
    const Result<Convolution> free = Create(layer, {.max_isa = Describe(best).name});
    ASSERT_TRUE(IsOk(capped));
    ASSERT_TRUE(IsOk(free));
    EXPECT_NE(std::strstr(capped->kernel_name(), "_scalar_"), nullptr) << capped->kernel_name();
    EXPECT_EQ(std::strstr(free->kernel_name(), "_scalar_"), nullptr) << free->kernel_name();
  }
}

TEST_F(ConvolutionTest, RunsTheKernelThatIsNamed) {
  for (const TestLayer& layer : LayerOfEachKind(4)) {
    const Result<Convolution> capped = Create(layer, {.max_isa = "scalar"});
    ASSERT_TRUE(IsOk(capped));
    Result<Convolution> forced = Create(layer, {.kernel = capped->kernel_name()});
    ASSERT_TRUE(IsOk(forced));
    EXPECT_STREQ(forced->kernel_name(), capped->kernel_name());
    EXPECT_TRUE(Gives(ReferenceOutput(layer), *forced, layer));
  }
}

}  // namespace
}  // namespace kernsmith::testing
