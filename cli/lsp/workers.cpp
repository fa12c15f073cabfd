#include "cli/lsp/workers.hpp"

#include <condition_variable>
#include <cstddef>
#include <future>
#include <mutex>
#include <set>
#include <utility>
#include <vector>

#include "cli/lsp/server.hpp"
#include "cli/lsp/transport.hpp"
#include "cli/threads.hpp"

namespace tsensor::lsp {
namespace {

/// A job that is cancelled keeps its thread until it notices.
constexpr int kCheckingThreads = 2 * Scheduler::kMostRunning;

/// The threads around a Server. One mutex guards all that they share, and none of them holds it
/// while it checks, reads or writes.
class Workers {
 public:
  explicit Workers(const Workspace::Options& options) : options_(options), disk_(options) {}
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  ~Workers() {
    const std::scoped_lock lock(mutex_);
    is_stopping_ = true;
    server_.abandon_work();
    changed_.notify_all();
  }

  std::optional<int> read_messages() {
    Transport transport;
    std::optional<int> status;
    while (!status) {
      const std::optional<std::string> body = transport.receive();
      if (!body) break;
      const std::scoped_lock lock(mutex_);
      server_.handle(*body);
      status = server_.exit_status();
      changed_.notify_all();
    }
    // A script may send a whole session without waiting.
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return !server_.owes_answers(); });
    return status;
  }

 private:
  /// A client that is busy writing to us may not be reading, so nothing else may wait for a write.
  void write_messages() {
    std::unique_lock lock(mutex_);
    while (!is_stopping_ || !outbox_.empty()) {
      changed_.wait(lock, [&] { return is_stopping_ || !outbox_.empty(); });
      std::vector<Json> messages = std::exchange(outbox_, {});
      lock.unlock();
      for (Json& message : messages) Transport::send(std::move(message));
      lock.lock();
    }
  }

  void do_jobs() {
    Checker checker(options_, disk_.sources);
    std::unique_lock lock(mutex_);
    const int number = started_++;
    while (true) {
      idle_.insert(number);
      std::optional<Job> job;
      // The first idle thread takes the job, since its caches are the warmest.
      changed_.wait(lock, [&] {
        if (!is_stopping_ && *idle_.begin() == number) job = server_.next_job();
        return is_stopping_ || job;
      });
      if (!job) return;
      idle_.erase(number);
      changed_.notify_all();
      lock.unlock();
      Result result = checker.run(*job);
      lock.lock();
      server_.finish(*job, std::move(result));
      changed_.notify_all();
    }
  }

  const Workspace::Options& options_;
  Workspace disk_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Json> outbox_;
  Server server_{[this](Json message) { outbox_.push_back(std::move(message)); }};
  std::set<int> idle_;
  int started_ = 0;
  bool is_stopping_ = false;
  /// These come last: they start once the rest is there, and are waited for before it goes.
  std::future<void> writing_ = std::async(std::launch::async, [this] { write_messages(); });
  std::future<void> checking_ = std::async(
      std::launch::async, [this] { run_on_large_stacks(kCheckingThreads, [this] { do_jobs(); }); });
};

}  // namespace

std::optional<int> serve(const Workspace::Options& options) {
  return Workers(options).read_messages();
}

}  // namespace tsensor::lsp
