#include "cli/threads.hpp"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <csignal>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "interpreter/evaluator.hpp"

namespace tsensor {
namespace {

struct Job {
  const std::function<void()>& work;
  std::mutex mutex;
  std::exception_ptr failure;
};

void* run_job(void* argument) {
  Job& job = *static_cast<Job*>(argument);
  try {
    job.work();
  } catch (...) {
    const std::scoped_lock lock(job.mutex);
    if (!job.failure) job.failure = std::current_exception();
  }
  return nullptr;
}

}  // namespace

// std::thread cannot set a stack size.
void run_on_large_stacks(int count, const std::function<void()>& work) {
  Job job{work};
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, Evaluator::kStackBytes);
  std::vector<pthread_t> threads;
  threads.reserve(count);
  int refusal = 0;
  for (int i = 0; i < count && refusal == 0; ++i) {
    pthread_t thread{};
    refusal = pthread_create(&thread, &attributes, run_job, &job);
    if (refusal == 0) threads.push_back(thread);
  }
  pthread_attr_destroy(&attributes);
  // A signal must interrupt the thread that is reading, rather than this one, which only waits.
  sigset_t all;
  sigset_t previous;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &previous);
  for (const pthread_t thread : threads) pthread_join(thread, nullptr);
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  if (threads.empty() && refusal != 0) {
    throw std::system_error(refusal, std::generic_category(), "cannot start a thread");
  }
  if (job.failure) std::rethrow_exception(job.failure);
}

int processor_count() {
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

}  // namespace tsensor
