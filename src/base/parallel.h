// Sharing a loop among an executor's threads.
#pragma once

#include <atomic>
#include <cstddef>

#include "kernsmith/executor.h"

namespace kernsmith {

// How many workers a ParallelFor may use, and so how many scratch areas it needs.
inline size_t WorkerCount(const Executor* executor) {
  return executor == nullptr ? 1 : executor->concurrency();
}

// Calls body(item, worker) for each item below `items`. No two calls that run at once have the
// same worker, which is below WorkerCount. Worker w starts with item w, so that equal splits of
// successive layers stay in one core's cache; further items go to whoever is free.
template <class Body>
void ParallelFor(Executor* executor, size_t items, Body body) {
  const size_t available = WorkerCount(executor);
  const size_t workers = items < available ? items : available;
  if (workers <= 1) {
    for (size_t item = 0; item < items; ++item) body(item, size_t{0});
    return;
  }
  struct Loop {
    Body& body;
    size_t items;
    bool has_spare_items;
    std::atomic<size_t> next;
  } loop{body, items, items > workers, workers};
  executor->Run(
      workers,
      [](void* context, size_t worker) {
        Loop& shared = *static_cast<Loop*>(context);
        size_t item = worker;
        do {
          shared.body(item, worker);
        } while (shared.has_spare_items &&
                 (item = shared.next.fetch_add(1, std::memory_order_relaxed)) < shared.items);
      },
      &loop);
}

}  // namespace kernsmith
