// Networks that are built in code, from C++ and from C.

#include "kernsmith/graph.h"

#include <gtest/gtest.h>

#include <array>
#include <cfenv>
#include <vector>

#include "kernsmith/c_api.h"
#include "kernsmith/model.h"
#include "test/harness/expect.h"

namespace kernsmith::testing {
namespace {

using Floats = std::vector<float>;

constexpr std::array<float, 6> kWeights = {1, 2, 3, -1, -2, -3};

// relu(rows of 3, times kWeights).
GraphHandle DenseLayer() {
  GraphBuilder builder;
  const TensorId x = *builder.AddInput({.shape = {1, 3}, .name = "x", .open_axes = 1});
  const TensorId weights =
      *builder.AddConstant({.shape = {2, 3}}, {std::as_bytes(std::span(kWeights))});
  const TensorId y = *builder.AddTensor({.name = "y"});
  EXPECT_TRUE(IsOk(builder.AddNode(
      {"FULLY_CONNECTED", {x, weights}, {y}, {{"activation", Activation::kRelu}}})));
  return *builder.Finish({y});
}

Floats RunOn(Model& model, const Floats& x) {
  Floats y(model.outputs()[0].bytes / sizeof(float));
  const InputBuffer input = std::as_bytes(std::span(x));
  const OutputBuffer output = std::as_writable_bytes(std::span(y));
  EXPECT_TRUE(IsOk(model.Run({&input, 1}, {&output, 1})));
  return y;
}

TEST(GraphBuilder, BuildsAModelThatRunsAtAnySize) {
  Result<Model> model = Model::Compile({DenseLayer()});
  ASSERT_TRUE(IsOk(model));
  EXPECT_EQ(RunOn(*model, {1, 1, 1}), (Floats{6, 0}));
  ASSERT_TRUE(IsOk(model->Resize({{Shape{2, 3}}})));
  EXPECT_EQ(model->outputs()[0].shape, (Shape{2, 2}));
  EXPECT_EQ(RunOn(*model, {1, 0, 1, 0, -1, 0}), (Floats{4, 0, 0, 2}));
}

TEST(GraphBuilder, RefusesWhatIsWrongAndStaysUsable) {
  GraphBuilder builder;
  const TensorId x = *builder.AddInput({.shape = {2}});
  const TensorId y = *builder.AddTensor({}), z = *builder.AddTensor({});
  const TensorId flags = *builder.AddTensor({.format = {DataType::kBool}});
  EXPECT_TRUE(FailsWith(builder.AddConstant({.shape = {2}}, {}), "0 bytes"));
  EXPECT_TRUE(FailsWith(builder.AddNode({"FLY", {x}, {y}}), "FLY"));
  EXPECT_TRUE(FailsWith(builder.AddNode({"ADD", {x}, {y}}), "ADD"));
  EXPECT_TRUE(FailsWith(builder.AddNode({"ADD", {x, 99}, {y}}), "99"));
  EXPECT_TRUE(FailsWith(builder.AddNode({"ADD", {x, x}, {flags}}), "bool"));
  EXPECT_TRUE(FailsWith(builder.AddNode({"ADD", {x, x}, {y}, {{"colour", true}}}), "colour"));
  EXPECT_TRUE(FailsWith(builder.AddNode({"ADD", {x, y}, {z}}), "tensor 1"));
  EXPECT_TRUE(IsOk(builder.CheckNode({"ADD", {x, y}, {z}})));
  EXPECT_FALSE(builder.Finish({y}).ok());

  ASSERT_TRUE(IsOk(builder.AddNode({"ADD", {x, x}, {y}})));
  Result<Model> model = Model::Compile({*builder.Finish({y})});
  EXPECT_EQ(RunOn(*model, {1, 2}), (Floats{2, 4}));
  EXPECT_FALSE(Model::Compile({}).ok());
}

// Runs tasks in turn, and claims more threads each time it is asked.
class GrowingExecutor : public Executor {
 public:
  size_t concurrency() const override { return ++threads_; }
  void Run(size_t count, void (*task)(void*, size_t), void* context) override {
    while (count > 0) task(context, --count);
  }

 private:
  mutable size_t threads_ = 1;
};

TEST(Model, AnExecutorMayChangeItsThreadCount) {
  GrowingExecutor executor;
  Result<Model> grown = Model::Load("mobilenet_v1", {.executor = &executor});
  Result<Model> alone = Model::Load("mobilenet_v1");
  std::array<std::vector<std::byte>, 2> scores;
  for (Model* model : {&*grown, &*alone}) {
    ASSERT_TRUE(IsOk(model->Resize({{Shape{1, 200, 200, 3}}})));
    const std::vector<std::byte> image(model->inputs()[0].bytes, std::byte{37});
    const InputBuffer input = image;
    ASSERT_TRUE(IsOk(model->Run({&input, 1}, {})));
    scores[model == &*alone ? 1 : 0].assign(model->result(0).begin(), model->result(0).end());
  }
  EXPECT_FALSE(scores[0].empty());
  EXPECT_EQ(scores[0], scores[1]);
}

#ifdef FE_UPWARD  // WebAssembly has one rounding mode.
TEST(Model, RoundsToNearestWhateverTheHostHasSet) {
  std::fesetround(FE_UPWARD);
  Result<Model> model = Model::Compile({DenseLayer()});
  const Floats sums = RunOn(*model, {1, 0x1p-30f, 0});
  const int mode = std::fegetround();
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(sums[0], 1);
  EXPECT_EQ(mode, FE_UPWARD);
}
#endif

kernsmith_graph* DenseLayerFromC() {
  const size_t row[] = {1, 3}, matrix[] = {2, 3};
  const kernsmith_tensor tensors[] = {
      {.size = sizeof(kernsmith_tensor),
       .kind = KERNSMITH_TENSOR_INPUT,
       .shape = {2, row},
       .name = "x"},
      {.size = sizeof(kernsmith_tensor),
       .kind = KERNSMITH_TENSOR_CONSTANT,
       .shape = {2, matrix},
       .data = {kWeights.data(), sizeof kWeights}},
      {.size = sizeof(kernsmith_tensor), .name = "y"},
  };
  const kernsmith_attribute relu = {"activation", KERNSMITH_ATTRIBUTE_ACTIVATION,
                                    KERNSMITH_ACTIVATION_RELU};
  kernsmith_builder* builder = nullptr;
  kernsmith_graph* graph = nullptr;
  uint32_t ids[3];
  EXPECT_EQ(kernsmith_builder_create(&builder), KERNSMITH_OK);
  for (size_t i = 0; i < 3; ++i) {
    EXPECT_EQ(kernsmith_builder_add_tensor(builder, &tensors[i], &ids[i]), KERNSMITH_OK);
  }
  EXPECT_NE(
      kernsmith_builder_add_node(builder, "FULLY_CONNECTED", nullptr, 2, ids + 2, 1, &relu, 1),
      KERNSMITH_OK);
  EXPECT_EQ(kernsmith_builder_add_node(builder, "FULLY_CONNECTED", ids, 2, ids + 2, 1, &relu, 1),
            KERNSMITH_OK);
  EXPECT_EQ(kernsmith_builder_finish(builder, ids + 2, 1, &graph), KERNSMITH_OK);
  kernsmith_builder_destroy(builder);
  return graph;
}

TEST(CApi, BuildsResizesAndCallsASignature) {
  kernsmith_graph* graph = DenseLayerFromC();
  const kernsmith_signature signature = {"dense", graph};
  kernsmith_model* model = nullptr;
  ASSERT_EQ(kernsmith_model_compile(graph, &signature, 1, nullptr, nullptr, &model), KERNSMITH_OK);
  kernsmith_graph_destroy(graph);

  const size_t sizes[] = {2, 3};
  const kernsmith_shape shape = {2, sizes};
  EXPECT_STREQ(kernsmith_model_signature(model, 0), "dense");
  ASSERT_EQ(kernsmith_model_resize(model, "dense", &shape, 1), KERNSMITH_OK);
  EXPECT_EQ(kernsmith_model_signature_output(model, "dense", 0)->bytes, 4 * sizeof(float));
  const float x[] = {1, 0, 1, 0, -1, 0};
  const kernsmith_input input = {x, sizeof x};
  EXPECT_NE(kernsmith_model_call(model, "sparse", &input, 1, nullptr, 0), KERNSMITH_OK);
  ASSERT_EQ(kernsmith_model_call(model, "dense", &input, 1, nullptr, 0), KERNSMITH_OK);
  const auto* y = static_cast<const float*>(kernsmith_model_result(model, 0).data);
  EXPECT_EQ(Floats(y, y + 4), (Floats{4, 0, 0, 2}));
  kernsmith_model_destroy(model);
}

TEST(CApi, RunsOnTheCallersThreads) {
  size_t tasks = 0;
  const kernsmith_executor executor = {
      2,
      [](void* total, size_t count, void (*task)(void*, size_t), void* context) {
        *static_cast<size_t*>(total) += count;
        for (size_t i = 0; i < count; ++i) task(context, i);
      },
      &tasks};
  const kernsmith_model_settings settings = {.size = sizeof settings, .executor = &executor};
  kernsmith_model* model = nullptr;
  ASSERT_EQ(kernsmith_model_open("mobilenet_v2", &settings, &model), KERNSMITH_OK);
  const std::vector<int8_t> image(kernsmith_model_input(model, 0)->bytes);
  const kernsmith_input input = {image.data(), image.size()};
  EXPECT_EQ(kernsmith_model_run(model, &input, 1, nullptr, 0), KERNSMITH_OK);
  EXPECT_GT(tasks, 0u);
  kernsmith_model_destroy(model);
}

TEST(CApi, SettingsOfALaterReleaseWorkUnlessTheyUseWhatIsNew) {
  struct {
    kernsmith_model_settings known;
    size_t later;
  } settings = {{.size = sizeof settings}, 0};
  kernsmith_graph* graph = DenseLayerFromC();
  kernsmith_model* model = nullptr;
  EXPECT_EQ(kernsmith_model_compile(graph, nullptr, 0, nullptr, &settings.known, &model),
            KERNSMITH_OK);
  kernsmith_model_destroy(model);
  settings.later = 1;
  EXPECT_NE(kernsmith_model_compile(graph, nullptr, 0, nullptr, &settings.known, &model),
            KERNSMITH_OK);
  kernsmith_graph_destroy(graph);
}

}  // namespace
}  // namespace kernsmith::testing
