// Splitting work among threads in proportion to how fast each has lately been.
//
// Cores differ: some are efficiency cores, and some share their units with a busy sibling. Stealing
// small pieces would even that out too, but it scatters a layer's rows over the caches, and a chain
// of layers repeats work at every cut. So each thread gets one piece, and its size adapts.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernsmith/executor.h"
#include "src/base/buffer.h"
#include "src/base/parallel.h"
#include "src/base/stopwatch.h"

namespace kernsmith {

// One thread at a time may use it.
class LoadBalancer {
 public:
  explicit LoadBalancer(Executor* executor) : executor_(executor), pieces_(WorkerCount(executor)) {}

  size_t available_workers() const { return pieces_.size(); }

  // Calls body(begin, end, worker) on `workers` consecutive pieces of the items below `count`,
  // leaving out empty ones. `workers` is at most available_workers().
  template <class Body>
  void Run(size_t workers, uint64_t count, Body body) {
    if (workers == 1) return body(uint64_t{0}, count, size_t{0});
    Cut(workers, count);
    ParallelFor(executor_, workers, [&](size_t index, size_t worker) {
      Piece& piece = pieces_[index];
      const Stopwatch watch;
      if (piece.begin < piece.end) body(piece.begin, piece.end, worker);
      piece.seconds = watch.Seconds();
    });
    Learn(workers);
  }

 private:
  struct alignas(kCacheLineBytes) Piece {
    uint64_t begin = 0, end = 0;
    double seconds = 0;
    double speed = 1;  // Of the thread that gets it, over the average.
  };

  void Cut(size_t workers, uint64_t count);
  void Learn(size_t workers);

  Executor* executor_;
  std::vector<Piece> pieces_;
};

}  // namespace kernsmith
