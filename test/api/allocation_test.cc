// What the library asks of the heap, seen by replacing operator new.

#include <gtest/gtest.h>

#include <cstdlib>
#include <new>
#include <vector>

#include "kernsmith/bare_kernel.h"
#include "kernsmith/graph.h"
#include "kernsmith/model.h"
#include "test/harness/expect.h"

namespace {

size_t allocations = 0;
size_t failing_allocation = 0;  // 0 for none.

void* Allocate(size_t bytes, size_t alignment) {
  if (++allocations == failing_allocation) return nullptr;
  return std::aligned_alloc(alignment, (bytes / alignment + 1) * alignment);
}

}  // namespace

void* operator new(size_t bytes) {
  void* memory = Allocate(bytes, alignof(std::max_align_t));
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}
void* operator new(size_t bytes, std::align_val_t alignment, const std::nothrow_t&) noexcept {
  return Allocate(bytes, static_cast<size_t>(alignment));
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t) noexcept { std::free(memory); }

namespace kernsmith::testing {
namespace {

TEST(Model, RunningAllocatesNothing) {
  Result<Model> model = Model::Load("mobilenet_v2");
  ASSERT_TRUE(IsOk(model));
  std::vector<std::byte> image(model->inputs()[0].bytes), scores(model->outputs()[0].bytes);
  const InputBuffer input = image;
  const OutputBuffer output = scores;
  const size_t before = allocations;
  const Status status = model->Run({&input, 1}, {&output, 1});
  EXPECT_EQ(allocations, before);
  EXPECT_TRUE(IsOk(status));
}

TEST(Model, RunningAtASizeThatItHasMetAllocatesNothing) {
  Result<Model> model = Model::Load("mobilenet_v2");
  const std::vector<Shape> shapes = {{1, 200, 224, 3}, {1, 224, 210, 3}};
  std::vector<std::byte> image(model->inputs()[0].bytes), scores(model->outputs()[0].bytes);
  const auto run_at_each_size = [&] {
    for (const Shape& shape : shapes) {
      ASSERT_TRUE(model->Resize({&shape, 1}).ok());
      const InputBuffer input(image.data(), model->inputs()[0].bytes);
      const OutputBuffer output = scores;
      const size_t before = allocations;
      ASSERT_TRUE(model->Run({&input, 1}, {&output, 1}).ok());
      EXPECT_EQ(allocations, before);
    }
  };
  run_at_each_size();
  run_at_each_size();
}

// As a loop does that grows a tensor in each turn.
TEST(Model, MeetingManySmallShapesAgainAllocatesNothing) {
  GraphBuilder builder;
  const int32_t zero = 0, one = 1;
  const auto constant = [&](const int32_t& value) {
    return *builder.AddConstant({{DataType::kInt32}}, {std::as_bytes(std::span(&value, 1))});
  };
  const TensorId count = *builder.AddInput({{DataType::kInt32}});
  const TensorId numbers = *builder.AddTensor({{DataType::kInt32}});
  const TensorId doubled = *builder.AddTensor({{DataType::kInt32}});
  ASSERT_TRUE(IsOk(builder.AddNode({"RANGE", {constant(zero), count, constant(one)}, {numbers}})));
  ASSERT_TRUE(IsOk(builder.AddNode({"ADD", {numbers, numbers}, {doubled}})));
  Result<Model> model = Model::Compile({*builder.Finish({doubled})});
  ASSERT_TRUE(IsOk(model));
  size_t before = 0;
  for (int pass = 0; pass < 2; ++pass) {
    before = allocations;
    for (int32_t turn = 0; turn < 200; ++turn) {
      const int32_t size = 1 + turn * (pass == 0 ? 1 : 7) % 200;
      const InputBuffer input = std::as_bytes(std::span(&size, 1));
      ASSERT_TRUE(model->Run({&input, 1}, {}).ok());
      ASSERT_EQ(model->result(0).size(), size * sizeof(int32_t));
    }
  }
  EXPECT_EQ(allocations, before);
}

TEST(BareKernel, PackingAndRunningAllocateNothing) {
  constexpr size_t kSide = 32, kBytes = 1 << 16;
  alignas(BareKernel::kAlignment) static std::byte packed[kBytes], scratch[kBytes];
  static float zeros[kBytes], output[kBytes];
  const float scale = 1;
  const TensorFormat codes = {DataType::kInt8, 1};
  ConvolutionParams layer = {.kind = ConvolutionKind::kFullyConnected,
                             .input_channels = kSide,
                             .output_channels = kSide,
                             .input = codes,
                             .output = codes,
                             .weight_type = DataType::kInt8,
                             .weight_scales = {&scale, 1}};
  std::vector kernels = {BareKernel::Select(layer, {.height = 9}),
                         BareKernel::Select(LowbitFormat{DataType::kInt4, kSide, kSide}, 9)};
  layer.kind = ConvolutionKind::kDepthwise;
  layer.height.size = layer.width.size = 3;
  kernels.push_back(BareKernel::Select(layer, {1, 9, 9}));
  for (const Result<BareKernel>& kernel : kernels) {
    ASSERT_TRUE(IsOk(kernel));
    const size_t before = allocations;
    ASSERT_TRUE(kernel->Pack({zeros, zeros, zeros}, packed).ok());
    ASSERT_TRUE(kernel->Run(packed, zeros, output, 0, kernel->tiles(), scratch).ok());
    EXPECT_EQ(allocations, before) << kernel->name();
  }
}

TEST(Model, RunningOutOfMemoryIsAStatus) {
  ASSERT_TRUE(IsOk(Model::Load("mobilenet_v2")));
  const size_t before = allocations;
  ASSERT_TRUE(IsOk(Model::Load("mobilenet_v2")));
  const size_t needed = allocations - before;
  for (size_t turn = 1; turn < needed; turn += needed / 40) {
    failing_allocation = allocations + turn;
    const Result<Model> model = Model::Load("mobilenet_v2");
    failing_allocation = 0;
    EXPECT_EQ(model.status().code(), StatusCode::kOutOfMemory) << "allocation " << turn;
  }
}

}  // namespace
}  // namespace kernsmith::testing
