// Everything that shares state among threads. ThreadSanitizer runs this.

#include <gtest/gtest.h>

#include <array>
#include <chrono>
#include <latch>
#include <thread>
#include <vector>

#include "kernsmith/binary.h"
#include "kernsmith/matmul.h"
#include "kernsmith/model.h"
#include "src/base/random.h"
#include "src/configs/select.h"
#include "src/generated/f32_round.h"
#include "src/generated/u32_vlog.h"
#include "test/harness/expect.h"

namespace kernsmith::testing {
namespace {

template <class Body>
void AtOnce(size_t count, Body body) {
  std::latch start(static_cast<ptrdiff_t>(count));
  std::vector<std::thread> threads(count);
  for (size_t i = 0; i < count; ++i) {
    threads[i] = std::thread([&, i] {
      start.arrive_and_wait();
      body(i);
    });
  }
  for (std::thread& thread : threads) thread.join();
}

// First in this file, so that it is the first use of each config.
TEST(Configs, ThreadsThatAskAtOnceGetTheSameOnes) {
  std::array<std::vector<const void*>, 16> seen;
  AtOnce(seen.size(), [&](size_t i) {
    seen[i] = {static_cast<const void*>(Config<F32RoundKernel>().data()),
               static_cast<const void*>(Config<U32VlogKernel>().data())};
    for (const DataType type : {DataType::kFloat32, DataType::kFloat16, DataType::kInt8}) {
      seen[i].push_back(*GetBinaryConfig(BinaryOp::kAdd, type));
    }
  });
  for (const auto& configs : seen) EXPECT_EQ(configs, seen[0]);
}

void ExpectEachTaskRunsOnce(Executor& pool, size_t count) {
  std::vector<int> runs(count);
  pool.Run(count, [](void* counts, size_t i) { ++static_cast<int*>(counts)[i]; }, runs.data());
  EXPECT_EQ(runs, std::vector<int>(count, 1));
}

TEST(ThreadPool, RunsEachTaskOnceWhetherWorkersSpinOrSleep) {
  const auto pool = CreateThreadPool(64);
  ASSERT_TRUE(IsOk(pool));
  for (size_t job = 0; job < 2000; ++job) {
    if (job % 200 == 0) std::this_thread::sleep_for(std::chrono::milliseconds(3));
    ExpectEachTaskRunsOnce(**pool, job % 9);
  }
}

TEST(ThreadPool, MayBeSharedByCallers) {
  const auto pool = CreateThreadPool(2);
  AtOnce(4, [&](size_t) {
    for (int job = 0; job < 500; ++job) ExpectEachTaskRunsOnce(**pool, 5);
  });
}

TEST(ThreadPool, RefusesASillySize) {
  EXPECT_TRUE(FailsWith(CreateThreadPool(0), "0 threads"));
  EXPECT_TRUE(FailsWith(CreateThreadPool(257), "257 threads"));
}

std::vector<int8_t> Classify(Model& model, const std::vector<int8_t>& image) {
  std::vector<int8_t> scores(model.outputs()[0].bytes);
  const InputBuffer input = std::as_bytes(std::span(image));
  const OutputBuffer output = std::as_writable_bytes(std::span(scores));
  EXPECT_TRUE(IsOk(model.Run({&input, 1}, {&output, 1})));
  return scores;
}

TEST(Model, ClonesRunAtOnceAndAgreeWithOneThread) {
  Result<Model> alone = Model::Load("mobilenet_v2");
  ASSERT_TRUE(IsOk(alone));
  const auto image = Random().Ints<int8_t>(alone->inputs()[0].bytes, -128, 127);
  const std::vector<int8_t> expected = Classify(*alone, image);

  const auto pool = CreateThreadPool(2);
  Result<Model> shared = Model::Load("mobilenet_v2", {.executor = pool->get()});
  EXPECT_EQ(Classify(*shared, image), expected);
  AtOnce(3, [&](size_t i) {
    Result<Model> clone = shared->Clone(i == 0 ? nullptr : pool->get());
    EXPECT_EQ(Classify(*clone, image), expected);
  });
}

TEST(Operators, AgreeWithOneThread) {
  constexpr size_t kSize = 384;
  const auto pool = CreateThreadPool(2);
  const std::vector<float> a = Random(1).Floats(kSize * kSize, -1, 1);
  const std::vector<float> b = Random(2).Floats(kSize * kSize, -1, 1);
  const auto compute = [&](Executor* executor) {
    std::vector<float> c(a.size());
    auto product = MatMul::Create({.m = kSize, .n = kSize, .k = kSize}, {}, executor);
    EXPECT_TRUE(IsOk(product->Run(a.data(), b.data(), c.data())));
    Binary::Create(BinaryOp::kAdd, {}, {kSize, kSize}, {kSize}, {}, executor)
        ->Run(c.data(), b.data(), c.data());
    return c;
  };
  EXPECT_TRUE(SameElements(compute(pool->get()), compute(nullptr)));
}

}  // namespace
}  // namespace kernsmith::testing
