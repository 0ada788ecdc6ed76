// Sharing a step's work among threads. Nothing else in the library calls an Executor.
//
// Cores differ: some are efficiency cores, and some share their units with a busy sibling. Stealing
// small pieces would even that out, but it scatters a tensor's rows over the caches, and a chain
// repeats work at every cut. So each worker gets one piece, sized by how fast it has lately been.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <vector>

#include "kernsmith/executor.h"
#include "kernsmith/status.h"
#include "src/base/buffer.h"

namespace kernsmith {

// The one unit of cost: nanoseconds on one fast core, roughly. It decides only how work is shared.
using Cost = double;

// Reading or writing this many bytes, with little arithmetic.
constexpr Cost CostOfBytes(double bytes) { return bytes / 32; }
// The multiply-adds of a large product whose operands have this size.
constexpr Cost CostOfMultiplyAdds(double count, size_t operand_bytes = 1) {
  return count * static_cast<double>(operand_bytes) / 500;
}

// Less is not worth the cache misses of handing it to another core.
inline constexpr Cost kLeastCostPerWorker = 2000;

constexpr size_t UsefulWorkers(Cost cost, size_t available, Cost least = kLeastCostPerWorker) {
  return static_cast<size_t>(std::clamp(cost / least, 1.0, static_cast<double>(available)));
}

struct ItemRange {
  size_t begin = 0;
  size_t end = 0;

  size_t size() const { return end - begin; }
};

// The executor's threads, or the caller's alone if it is null. It is asked only once.
inline size_t WorkerCount(const Executor* executor) {
  return executor == nullptr ? 1 : std::max<size_t>(executor->concurrency(), 1);
}

// One thread at a time may use it. Only Reserve allocates.
class Scheduler {
 public:
  // Tests lower `least_cost_per_worker`, so that small problems are shared too.
  explicit Scheduler(Executor* executor, Cost least_cost_per_worker = kLeastCostPerWorker)
      : executor_(executor), workers_(WorkerCount(executor)), least_cost_(least_cost_per_worker) {}

  // Gives each worker at least this much scratch. Until the first call, pieces are equal.
  Status Reserve(size_t scratch_bytes);

  size_t workers() const { return workers_; }
  size_t WorkersFor(Cost cost) const { return UsefulWorkers(cost, workers_, least_cost_); }
  size_t reserved_bytes() const { return scratch_.size(); }

  // Calls body(range, scratch) on consecutive pieces of `items`, none of them empty, which together
  // cost `cost`. Pieces may run at once. Each has its own scratch, on a cache line. The result must
  // not depend on where the cuts fall. The body must not call Run.
  template <class Body>
  void Run(size_t items, Cost cost, Body body) {
    if (items == 0) return;
    unpolled_cost_ += cost;
    if ((workers_ == 1 || WorkersFor(cost) == 1) && cost < kPollingCost) {
      return body(ItemRange{0, items}, scratch_.data());
    }
    RunInRounds(items, cost, &body, [](void* context, ItemRange range, std::byte* scratch) {
      (*static_cast<Body*>(context))(range, scratch);
    });
  }

  // Asked now and then, on the caller's thread. Once it says yes, long work is left undone.
  void set_interrupt(std::function<bool()> interrupt) { interrupt_ = std::move(interrupt); }
  // Counts `cost` as done, and says whether the run should end.
  bool ShouldStop(Cost cost) {
    unpolled_cost_ += cost;
    if (unpolled_cost_ >= kPollingCost) Poll();
    return is_stopped_;
  }
  void Resume() { is_stopped_ = false; }

 private:
  struct alignas(kCacheLineBytes) Piece {
    ItemRange range;
    double seconds = 0;
    double speed = 1;  // Of the thread that gets it, over the average.
  };
  using Call = void(void* body, ItemRange range, std::byte* scratch);

  static constexpr Cost kPollingCost = 5e6;

  void Poll();
  void RunInRounds(size_t items, Cost cost, void* body, Call* call);
  void Share(size_t workers, ItemRange items, void* body, Call* call);
  void Cut(size_t workers, size_t items);
  void Learn(size_t workers);

  Executor* executor_;
  size_t workers_;
  Cost least_cost_;
  std::vector<Piece> pieces_;
  Buffer scratch_;
  size_t scratch_stride_ = 0;
  std::function<bool()> interrupt_;
  Cost unpolled_cost_ = 0;
  bool is_stopped_ = false;
};

}  // namespace kernsmith
