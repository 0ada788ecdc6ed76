#include "src/operators/base/scheduler.h"

#include <cstdint>
#include <span>

#include "src/base/errors.h"
#include "src/base/float_environment.h"
#include "src/base/sizes.h"
#include "src/base/stopwatch.h"

namespace kernsmith {
namespace {

// Shorter pieces show the cost of starting, not the speed of the core.
constexpr double kMinSeconds = 4e-6;
// The weight of the newest measurement. Bounds keep one interruption from starving a thread.
constexpr double kLearningRate = 0.25;
constexpr double kMinSpeed = 0.5, kMaxSpeed = 1.5;
// With fewer items for each worker, an uneven cut loses more than a slow core does.
constexpr size_t kLeastItemsToAdapt = 4;

ItemRange EqualPiece(uint64_t index, size_t workers, size_t items) {
  return {static_cast<size_t>(index * items / workers),
          static_cast<size_t>((index + 1) * items / workers)};
}

}  // namespace

Status Scheduler::Reserve(size_t scratch_bytes) {
  pieces_.resize(workers_);
  if (scratch_bytes <= scratch_stride_) return {};
  const size_t stride =
      SaturatingProduct({DivideRoundUp(scratch_bytes, kCacheLineBytes), kCacheLineBytes});
  KERNSMITH_ASSIGN_OR_RETURN(scratch_, Buffer::Allocate(SaturatingProduct({stride, workers_})));
  scratch_stride_ = stride;
  return {};
}

void Scheduler::Poll() {
  unpolled_cost_ = 0;
  if (interrupt_ && !is_stopped_) is_stopped_ = interrupt_();
}

// Work that would keep the caller waiting for long is cut into rounds, with a poll between them.
void Scheduler::RunInRounds(size_t items, Cost cost, void* body, Call* call) {
  const size_t workers = std::min(WorkersFor(cost), items);
  const size_t rounds = interrupt_ ? UsefulWorkers(cost, items / workers, 4 * kPollingCost) : 1;
  for (size_t round = 0; round < rounds; ++round) {
    if (round > 0) Poll();
    if (round > 0 && is_stopped_) return;
    Share(workers, EqualPiece(round, rounds, items), body, call);
  }
}

void Scheduler::Share(size_t workers, ItemRange all, void* body, Call* call) {
  if (workers == 1) return call(body, all, scratch_.data());
  const size_t items = all.size();
  const bool adapts = !pieces_.empty() && items >= kLeastItemsToAdapt * workers;
  if (adapts) Cut(workers, items);
  auto task = [&](size_t worker) {
    const DefaultFloatEnvironment environment;
    const ItemRange own = adapts ? pieces_[worker].range : EqualPiece(worker, workers, items);
    const Stopwatch watch;
    if (own.size() > 0) {
      call(body, {all.begin + own.begin, all.begin + own.end},
           scratch_.data() + worker * scratch_stride_);
    }
    if (adapts) pieces_[worker].seconds = watch.Seconds();
  };
  executor_->Run(
      workers, [](void* context, size_t i) { (*static_cast<decltype(task)*>(context))(i); }, &task);
  if (adapts) Learn(workers);
}

void Scheduler::Cut(size_t workers, size_t items) {
  const std::span pieces(pieces_.data(), workers);
  double total = 0, so_far = 0;
  for (const Piece& piece : pieces) total += piece.speed;
  size_t begin = 0;
  for (Piece& piece : pieces) {
    so_far += piece.speed;
    const double cut = so_far / total * static_cast<double>(items) + 0.5;
    piece.range = {begin, std::min(static_cast<size_t>(cut), items)};
    begin = piece.range.end;
  }
  pieces.back().range.end = items;
}

void Scheduler::Learn(size_t workers) {
  const std::span pieces(pieces_.data(), workers);
  const auto rate = [](const Piece& piece) {
    return static_cast<double>(piece.range.size()) / piece.seconds;
  };
  double average = 0;
  for (const Piece& piece : pieces) {
    if (piece.seconds < kMinSeconds || piece.range.size() == 0) return;
    average += rate(piece) / static_cast<double>(workers);
  }
  for (Piece& piece : pieces) {
    const double seen = std::clamp(rate(piece) / average, kMinSpeed, kMaxSpeed);
    piece.speed += kLearningRate * (seen - piece.speed);
  }
}

}  // namespace kernsmith
