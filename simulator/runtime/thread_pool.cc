#include "runtime/thread_pool.h"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <future>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "runtime/launch_record.h"

namespace opwright::sim {
namespace {

constexpr int kMaxDefaultThreads = 8;
constexpr int kMaxThreads = 1024;
constexpr int kShardsPerThread = 4;
// Waking a sleeping thread takes longer than many a ParallelFor, so workers first spin this long.
constexpr std::chrono::microseconds kSpinTime{200};

void Relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

struct Job {
  void RunShard(int64_t shard) const {
    const auto edge = [&](int64_t index) {
      return (total / shards * index) + std::min(index, total % shards);
    };
    work(edge(shard), edge(shard + 1));
  }

  const std::function<void(int64_t, int64_t)>& work;
  int64_t total;
  int64_t shards;
  LaunchRecord* record;
};

class Pool {
 public:
  // Returns false if another caller has the pool.
  bool TryRun(const Job& job, int threads) {
    if (busy_.exchange(true, std::memory_order_acquire)) return false;
    Resize(threads - 1);
    job_ = &job;
    unfinished_.store(job.shards, std::memory_order_relaxed);
    unclaimed_.store(static_cast<uint32_t>(job.shards));
    if (sleepers_.load() > 0) WakeAll();
    while (RunOneShard(true)) {
    }
    for (int spins = 0; unfinished_.load(std::memory_order_acquire) != 0; ++spins) {
      spins < 4096 ? Relax() : std::this_thread::yield();
    }
    const std::exception_ptr failure = std::exchange(failure_, nullptr);
    busy_.store(false, std::memory_order_release);
    if (failure) std::rethrow_exception(failure);
    return true;
  }

 private:
  static bool HasWork(uint32_t range) { return (range >> 16) < (range & 0xFFFF); }

  // The caller takes shards from the front and workers from the back, so that successive loops over
  // the same data tend to keep each part on one core.
  bool RunOneShard(bool from_front) {
    uint32_t range = unclaimed_.load();
    do {
      if (!HasWork(range)) return false;
    } while (!unclaimed_.compare_exchange_weak(range, from_front ? range + 0x10000 : range - 1));
    try {
      const RecordScope scope(job_->record);
      job_->RunShard(from_front ? range >> 16 : (range & 0xFFFF) - 1);
    } catch (...) {
      const std::lock_guard<std::mutex> lock(mutex_);
      if (!failure_) failure_ = std::current_exception();
    }
    unfinished_.fetch_sub(1, std::memory_order_release);
    return true;
  }

  void Work() {
    const auto wanted = [&] { return stopping_.load() || HasWork(unclaimed_.load()); };
    while (!stopping_.load()) {
      while (RunOneShard(false)) {
      }
      const auto deadline = std::chrono::steady_clock::now() + kSpinTime;
      while (!wanted() && std::chrono::steady_clock::now() < deadline) Relax();
      if (wanted()) continue;
      std::unique_lock<std::mutex> lock(mutex_);
      ++sleepers_;
      // Any wake-up starts a new spin: the job that caused it may be over, but more will follow.
      if (!wanted()) wake_.wait(lock);  // NOLINT(bugprone-spuriously-wake-up-functions)
      --sleepers_;
    }
  }

  void WakeAll() {
    const std::lock_guard<std::mutex> lock(mutex_);
    wake_.notify_all();
  }

  void Resize(int count) {
    if (count == size_) return;
    stopping_ = true;
    WakeAll();
    for (std::thread& worker : workers_) worker.join();
    workers_.clear();
    stopping_ = false;
    size_ = count;
    const RecordScope not_the_kernels_threads(nullptr);
    try {
      while (static_cast<int>(workers_.size()) < count) workers_.emplace_back([this] { Work(); });
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
      // At the system's limit, fewer workers give the same results.
    }
  }

  std::atomic<bool> busy_{false};
  const Job* job_ = nullptr;
  // The first unclaimed shard in the high half, and one past the last in the low half.
  alignas(64) std::atomic<uint32_t> unclaimed_{0};
  std::atomic<bool> stopping_{false};
  alignas(64) std::atomic<int64_t> unfinished_{0};
  std::atomic<int> sleepers_{0};
  std::exception_ptr failure_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::vector<std::thread> workers_;
  int size_ = 0;
};

// A forked child has none of the workers, so it abandons the pool and starts another.
Pool* pool = [] {
  pthread_atfork(nullptr, nullptr, [] { pool = new Pool; });
  return new Pool;
}();

int DefaultThreads() {
  const char* variable = std::getenv("OPWRIGHT_NUM_THREADS");
  const int64_t requested = variable == nullptr ? 0 : std::strtol(variable, nullptr, 10);
  if (requested > 0) return static_cast<int>(std::min<int64_t>(requested, kMaxThreads));
  cpu_set_t usable;
  if (sched_getaffinity(0, sizeof usable, &usable) != 0) return 1;
  return std::min(CPU_COUNT(&usable), kMaxDefaultThreads);
}

std::atomic<int> num_threads{DefaultThreads()};
int forced_pieces = 0;
// Starting threads is slow, and a kernel may have a ParallelFor inside a long loop.
constexpr int64_t kMostLoopsAtOnce = 16;
std::atomic<int64_t> loops_at_once{0};

// For the checks. The ranges wait for each other, so that even short ones overlap.
void RunAtOnce(const Job& job, int64_t shards) {
  std::atomic<int64_t> started{0};
  const auto run = [&](int64_t shard) {
    const RecordScope scope(job.record);
    for (++started; started.load() < shards;) std::this_thread::yield();
    job.RunShard(shard);
  };
  const RecordScope not_the_kernels_threads(nullptr);
  std::vector<std::future<void>> others;
  others.reserve(shards);
  for (int64_t shard = 1; shard < shards; ++shard) {
    others.push_back(std::async(std::launch::async, run, shard));
  }
  run(0);
  for (std::future<void>& each : others) each.get();
}

}  // namespace

int NumThreads() { return num_threads.load(std::memory_order_relaxed); }

void SetNumThreads(int count) {
  if (count < 1 || count > kMaxThreads) {
    throw Error(kOpwrightInvalidArgument, "the number of threads is " + std::to_string(count) +
                                              ", but must be from 1 to " +
                                              std::to_string(kMaxThreads));
  }
  num_threads = count;
}

void SetForcedSplit(int pieces, bool at_once) {
  forced_pieces = pieces;
  loops_at_once = at_once ? kMostLoopsAtOnce : 0;
}

void RunSharded(int64_t total, int64_t grain, const std::function<void(int64_t, int64_t)>& work) {
  if (total <= 0) return;
  const int threads = NumThreads();
  const int64_t most = forced_pieces > 0 ? forced_pieces : int64_t{threads} * kShardsPerThread;
  const int64_t shards = std::min(((total - 1) / std::max<int64_t>(grain, 1)) + 1, most);
  const Job job{work, total, shards, LaunchRecord::Current()};
  if (forced_pieces > 0 && shards > 1 && loops_at_once-- > 0) {
    RunAtOnce(job, shards);
  } else if (forced_pieces > 0) {
    for (int64_t shard = shards - 1; shard >= 0; --shard) job.RunShard(shard);
  } else if (threads == 1 || shards == 1 || !pool->TryRun(job, threads)) {
    work(0, total);
  }
}

}  // namespace opwright::sim
