#pragma once

// Host code that is no kernel runs on a back end's threads through these.

#include <atomic>
#include <exception>
#include <mutex>
#include <thread>

#include "backend/cpu/cpu_backend.hpp"
#include "backend/profile.hpp"

namespace resolvent::detail {

/// The threads of a back end's CPU, or by default only the caller's.
class Threads {
 public:
  Threads() = default;
  explicit Threads(Backend& backend) : cpu_(&static_cast<const CpuBackend&>(backend.host())) {}

  int count() const { return cpu_ != nullptr ? cpu_->threads() : 1; }
  /// Only the caller's thread, unless the work is large enough to share.
  Threads only_if(bool is_large) const { return is_large ? *this : Threads(); }

  /// `work(task, thread)` for each task in [0, tasks), which the threads take in order as they come free.
  /// If several throw, the exception is that of the first task.
  template <class Work>
  void share(Index tasks, const Work& work) const {
    share(tasks, work, nullptr);
  }

  /// The same. Once no task is left for the caller's thread, it calls `meanwhile()` every few milliseconds
  /// until the others have finished.
  template <class Work, class Meanwhile>
  void share(Index tasks, const Work& work, const Meanwhile& meanwhile) const {
    if (count() == 1 || tasks <= 1) {
      for (Index task = 0; task < tasks; ++task) work(task, 0);
      return;
    }
    std::atomic<Index> next = 0;
    std::atomic<int> working = 0;
    std::mutex mutex;
    Index first_failure = tasks + 1;
    std::exception_ptr error;
    const auto take_tasks = [&](int thread) {
      Index task = 0;
      try {
        for (const Counted counted(working); (task = next++) < tasks;) work(task, thread);
        task = tasks;
        if constexpr (!std::is_null_pointer_v<Meanwhile>) {
          if (thread == 0) wait_for(working, meanwhile);
        }
      } catch (...) {
        next = tasks;
        const std::lock_guard lock(mutex);
        if (task < first_failure) error = std::current_exception();
        first_failure = std::min(first_failure, task);
      }
    };
    using Taker = decltype(take_tasks);
    cpu_->run(
        {count(), 1}, [](const void* taker, cpu::Team team) { (*static_cast<Taker*>(taker))(team.index()); },
        &take_tasks);
    if (error) std::rethrow_exception(error);
  }

 private:
  struct Counted {
    explicit Counted(std::atomic<int>& of) : count(of) { ++count; }
    Counted(const Counted&) = delete;
    Counted& operator=(const Counted&) = delete;
    ~Counted() { --count; }
    std::atomic<int>& count;
  };

  /// Most waits are brief, so it sleeps only once one has lasted, and for a small share of that time.
  template <class Meanwhile>
  static void wait_for(const std::atomic<int>& working, const Meanwhile& meanwhile) {
    for (const Stopwatch waited; working > 0; meanwhile()) {
      const double seconds = waited.seconds();
      seconds < 5e-3
          ? std::this_thread::yield()
          : std::this_thread::sleep_for(std::chrono::duration<double>(std::min(seconds / 50, 5e-3)));
    }
  }

  const CpuBackend* cpu_ = nullptr;
};

}  // namespace resolvent::detail
