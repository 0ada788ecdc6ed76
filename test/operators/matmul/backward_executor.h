#pragma once

#include <cstddef>

#include "kernsmith/executor.h"

namespace kernsmith::testing {

// Runs the tasks last first, and counts them.
class BackwardExecutor : public Executor {
 public:
  size_t concurrency() const override { return 3; }
  void Run(size_t count, Task task, void* context) override {
    tasks += count;
    while (count-- > 0) task(context, count);
  }
  size_t tasks = 0;
};

}  // namespace kernsmith::testing
