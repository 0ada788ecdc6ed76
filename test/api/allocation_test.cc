// What the library asks of the heap, seen by replacing operator new.

#include <gtest/gtest.h>

#include <cstdlib>
#include <new>
#include <vector>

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
