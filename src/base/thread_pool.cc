// The default executor.
//
// A layer can take a few microseconds, far less than waking a thread, so workers spin between jobs
// and sleep only after a longer pause. The caller claims any task that no worker has begun: a
// worker that is asleep or has lost its core delays nothing.

#include <algorithm>
#include <memory>

#include "kernsmith/executor.h"
#include "src/base/cpu_quota.h"
#include "src/base/errors.h"

#ifndef __wasm__
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <system_error>
#include <thread>
#include <tuple>
#include <vector>

#include "src/base/buffer.h"
#endif
#if defined(__unix__) || defined(__APPLE__)
#include <pthread.h>
#include <sched.h>
#endif

namespace kernsmith {
namespace {

constexpr size_t kMaxThreads = 256;

class InlineExecutor final : public Executor {
 public:
  size_t concurrency() const override { return 1; }
  void Run(size_t count, Task task, void* context) override {
    for (size_t index = 0; index < count; ++index) task(context, index);
  }
};

#ifndef __wasm__

constexpr auto kSpinTime = std::chrono::milliseconds(1);

// Workers that spin would use up a quota, and then the caller is throttled with them.
size_t UsableCores() {
#ifdef __linux__
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) {
    return std::min<size_t>(CPU_COUNT(&cores), CpuQuota());
  }
#endif
  return std::max(1u, std::thread::hardware_concurrency());
}

// Waits a moment, and now and then offers the core to whoever else wants it.
void Relax(unsigned& spins) {
  if (++spins % 1024 == 0) std::this_thread::yield();
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__) || defined(__arm__)
  __asm__ volatile("yield");
#endif
}

class ThreadPool final : public Executor {
 public:
  explicit ThreadPool(size_t threads) : mailboxes_(threads - 1) {}

  ~ThreadPool() override {
    stopping_ = true;
    WakeSleepers();
    for (std::thread& worker : workers_) worker.join();
  }

  void Start() {
    for (Mailbox& mailbox : mailboxes_) workers_.emplace_back([this, &mailbox] { Serve(mailbox); });
  }

  size_t concurrency() const override { return mailboxes_.size() + 1; }

  void Run(size_t count, Task task, void* context) override {
    if (count <= 1 || busy_.exchange(true, std::memory_order_acquire)) {
      InlineExecutor().Run(count, task, context);
      return;
    }
    const size_t threads = std::min(count, concurrency());
    for (size_t i = 1; i < threads; ++i) {
      mailboxes_[i - 1].share = {task, context, i, threads, count};
      mailboxes_[i - 1].state = State::kPosted;
    }
    if (sleepers_ > 0) WakeSleepers();

    Share{task, context, 0, threads, count}.Run();
    for (size_t i = 1; i < threads; ++i) TryToRun(mailboxes_[i - 1]);
    unsigned spins = 0;
    for (size_t i = 1; i < threads; ++i) {
      while (mailboxes_[i - 1].state.load(std::memory_order_acquire) != State::kEmpty) Relax(spins);
    }
    busy_.store(false, std::memory_order_release);
  }

 private:
  // One thread's part of a job. A given task goes to the same thread each time, for its cache.
  struct Share {
    Task task;
    void* context;
    size_t first, step, end;

    void Run() const {
      for (size_t index = first; index < end; index += step) task(context, index);
    }
  };

  enum class State { kEmpty, kPosted, kClaimed };

  struct alignas(kCacheLineBytes) Mailbox {
    std::atomic<State> state = State::kEmpty;
    Share share = {};
  };

  static void TryToRun(Mailbox& mailbox) {
    State expected = State::kPosted;
    if (!mailbox.state.compare_exchange_strong(expected, State::kClaimed)) return;
    mailbox.share.Run();
    mailbox.state.store(State::kEmpty, std::memory_order_release);
  }

  void Serve(Mailbox& mailbox) {
    while (!stopping_) {
      if (SpinForWork(mailbox)) {
        TryToRun(mailbox);
      } else {
        Sleep(mailbox);
      }
    }
  }

  bool SpinForWork(const Mailbox& mailbox) const {
    const auto deadline = std::chrono::steady_clock::now() + kSpinTime;
    for (unsigned spins = 0; mailbox.state.load(std::memory_order_relaxed) != State::kPosted;) {
      Relax(spins);
      if (spins % 256 == 0 && (stopping_ || std::chrono::steady_clock::now() > deadline)) {
        return false;
      }
    }
    return true;
  }

  // Any wake-up ends the sleep, even if the caller has meanwhile taken the task: more will come.
  void Sleep(const Mailbox& mailbox) {
    std::unique_lock lock(mutex_);
    ++sleepers_;
    if (mailbox.state != State::kPosted && !stopping_) wake_.wait(lock);
  }

  void WakeSleepers() {
    const std::lock_guard lock(mutex_);
    sleepers_ = 0;
    wake_.notify_all();
  }

  std::vector<Mailbox> mailboxes_;
  std::vector<std::thread> workers_;
  std::atomic<bool> stopping_ = false;
  std::atomic<size_t> sleepers_ = 0;
  std::mutex mutex_;
  std::condition_variable wake_;
  alignas(kCacheLineBytes) std::atomic<bool> busy_ = false;
};

// How many forks lie between the first pool's process and this one.
unsigned ForkDepth() {
  static std::atomic<unsigned> depth = 0;
#if defined(__unix__) || defined(__APPLE__)
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { ++depth; });
#endif
  return depth.load(std::memory_order_relaxed);
}

// A forked child has the pool's memory but not its threads, and must touch neither.
class ForkSafePool final : public Executor {
 public:
  explicit ForkSafePool(std::unique_ptr<ThreadPool> pool) : pool_(std::move(pool)) {}
  ~ForkSafePool() override {
    if (ForkDepth() != fork_depth_) std::ignore = pool_.release();
  }

  size_t concurrency() const override { return pool_->concurrency(); }
  void Run(size_t count, Task task, void* context) override {
    if (ForkDepth() != fork_depth_) return InlineExecutor().Run(count, task, context);
    pool_->Run(count, task, context);
  }

 private:
  std::unique_ptr<ThreadPool> pool_;
  unsigned fork_depth_ = ForkDepth();
};

Result<std::unique_ptr<Executor>> StartPool(size_t threads) {
  auto pool = std::make_unique<ThreadPool>(threads);
  try {
    pool->Start();
  } catch (const std::system_error& error) {
    return MakeStatus(StatusCode::kOutOfMemory, {"cannot start a thread: ", error.what()});
  }
  return std::unique_ptr<Executor>(std::make_unique<ForkSafePool>(std::move(pool)));
}

#endif

}  // namespace

Result<std::unique_ptr<Executor>> CreateThreadPool(size_t threads) {
  return GuardCall([&]() -> Result<std::unique_ptr<Executor>> {
    if (threads < 1 || threads > kMaxThreads) {
      return InvalidArgument("cannot use ", threads, " threads; the range is 1 to ", kMaxThreads);
    }
#ifndef __wasm__
    threads = std::min(threads, UsableCores());
    if (threads > 1) return StartPool(threads);
#endif
    return std::unique_ptr<Executor>(std::make_unique<InlineExecutor>());
  });
}

}  // namespace kernsmith
