// Runs a model on the threads of a pthreadpool that your program already has.

#include <pthreadpool.h>

#include <cstdio>
#include <vector>

#include "kernsmith/model.h"

class PthreadpoolExecutor final : public kernsmith::Executor {
 public:
  explicit PthreadpoolExecutor(pthreadpool_t pool) : pool_(pool) {}

  size_t concurrency() const override { return pthreadpool_get_threads_count(pool_); }
  void Run(size_t count, Task task, void* context) override {
    pthreadpool_parallelize_1d(pool_, task, context, count, /*flags=*/0);
  }

 private:
  pthreadpool_t pool_;
};

namespace {

// Empty on failure.
std::vector<std::byte> RunMobileNet(kernsmith::Executor* executor) {
  auto model = kernsmith::Model::Load("mobilenet_v2", {.executor = executor});
  if (!model.ok()) return {};
  std::vector<std::byte> image(model->inputs()[0].bytes), scores(model->outputs()[0].bytes);
  const kernsmith::InputBuffer inputs[] = {image};
  const kernsmith::OutputBuffer outputs[] = {scores};
  return model->Run(inputs, outputs).ok() ? scores : std::vector<std::byte>();
}

}  // namespace

int main() {
  pthreadpool_t pool = pthreadpool_create(2);
  PthreadpoolExecutor executor(pool);
  const std::vector<std::byte> scores = RunMobileNet(&executor);
  pthreadpool_destroy(pool);
  const bool same = !scores.empty() && scores == RunMobileNet(nullptr);
  std::puts(same ? "two threads give the same bytes as one" : "failed");
  return same ? 0 : 1;
}
