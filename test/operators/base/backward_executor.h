// An executor for tests of how work is shared.
#pragma once

#include <cstddef>

#include "kernsmith/executor.h"

namespace kernsmith::testing {

// Claims more threads than it has, and runs the tasks last first.
class BackwardExecutor final : public Executor {
 public:
  explicit BackwardExecutor(size_t threads = 3) : threads_(threads) {}

  size_t concurrency() const override { return threads_; }
  void Run(size_t count, Task task, void* context) override {
    tasks += count;
    while (count > 0) task(context, --count);
  }

  void Grow() { threads_ *= 4; }

  size_t tasks = 0;  // So far.

 private:
  size_t threads_;
};

}  // namespace kernsmith::testing
