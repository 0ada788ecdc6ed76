// Threads. Wherever an Executor* is taken, null means the calling thread alone.
#pragma once

#include <cstddef>
#include <memory>

#include "kernsmith/export.h"
#include "kernsmith/status.h"

namespace kernsmith {

// Implement this to run kernsmith on your own threads.
class KERNSMITH_API Executor {
 public:
  using Task = void (*)(void* context, size_t index);

  virtual ~Executor() = default;

  // How many tasks are worth running at once. It is asked when an operator or a model is made.
  virtual size_t concurrency() const = 0;

  // Calls task(context, i) once for each i below count, on any threads and in any order, and
  // returns when all have finished. Tasks never wait for each other.
  virtual void Run(size_t count, Task task, void* context) = 0;
};

// A pool in which the calling thread is one of `threads` (1 to 256). It starts no more threads
// than the process has cores or CPU quota, and they sleep after a millisecond without work. Several
// threads may share it: while it serves one, the others run their tasks themselves. So does a
// forked child.
KERNSMITH_API Result<std::unique_ptr<Executor>> CreateThreadPool(size_t threads);

}  // namespace kernsmith
