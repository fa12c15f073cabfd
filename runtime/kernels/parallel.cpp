#include "runtime/kernels/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstdlib>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

namespace tsensor::kernels {
namespace {

constexpr int kMaxThreads = 64;

struct Job {
  std::int64_t count = 0;
  std::int64_t parts = 0;
  detail::RangeBody body = nullptr;
  const void* closure = nullptr;
};

/// Workers that share one job at a time with the thread that brings it.
class Pool {
 public:
  Pool() {
    try {
      for (int i = 1; i < thread_count(); ++i) workers_.emplace_back([this] { serve(); });
    } catch (const std::system_error&) {
      // The caller does every part that no worker takes.
    }
  }
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool() {
    {
      const std::lock_guard lock(mutex_);
      stopping_ = true;
    }
    work_arrived_.notify_all();
    for (std::thread& worker : workers_) worker.join();
  }

  /// Does nothing and returns false while another job runs.
  bool try_run(const Job& job) {
    if (busy_.exchange(true)) return false;
    std::unique_lock lock(mutex_);
    job_ = job;
    next_part_ = finished_parts_ = 0;
    work_arrived_.notify_all();
    take_parts(lock);
    work_finished_.wait(lock, [this] { return finished_parts_ == job_.parts; });
    const std::exception_ptr failure = std::exchange(failure_, nullptr);
    busy_ = false;
    if (failure) std::rethrow_exception(failure);
    return true;
  }

 private:
  void serve() {
    std::unique_lock lock(mutex_);
    while (!stopping_) {
      take_parts(lock);
      work_arrived_.wait(lock, [this] { return stopping_ || next_part_ < job_.parts; });
    }
  }

  void take_parts(std::unique_lock<std::mutex>& lock) {
    while (next_part_ < job_.parts) {
      const Job job = job_;
      const std::int64_t part = next_part_++;
      std::exception_ptr failure;
      lock.unlock();
      try {
        job.body(job.closure, job.count * part / job.parts, job.count * (part + 1) / job.parts);
      } catch (...) {
        failure = std::current_exception();
      }
      lock.lock();
      if (failure) failure_ = failure;
      if (++finished_parts_ == job.parts) work_finished_.notify_one();
    }
  }

  std::atomic<bool> busy_ = false;
  std::mutex mutex_;
  std::condition_variable work_arrived_;
  std::condition_variable work_finished_;
  Job job_;
  std::int64_t next_part_ = 0;
  std::int64_t finished_parts_ = 0;
  std::exception_ptr failure_;
  bool stopping_ = false;
  std::vector<std::thread> workers_;
};

}  // namespace

int thread_count() {
  static const int count = [] {
    const char* setting = std::getenv("TSENSOR_THREADS");
    const long wanted = setting != nullptr ? std::strtol(setting, nullptr, 10) : 0;
    return static_cast<int>(std::clamp<long>(
        wanted > 0 ? wanted : std::thread::hardware_concurrency(), 1, kMaxThreads));
  }();
  return count;
}

void detail::run_in_parallel(std::int64_t count, std::int64_t grain, RangeBody body,
                             const void* closure) {
  const std::int64_t parts =
      std::min<std::int64_t>(thread_count(), count / std::max<std::int64_t>(grain, 1));
  if (parts > 1) {
    static Pool pool;
    if (pool.try_run({count, parts, body, closure})) return;
  }
  body(closure, 0, count);
}

}  // namespace tsensor::kernels
