#pragma once

// Host code that is no kernel runs on a back end's threads through these.

#include <atomic>
#include <exception>
#include <vector>

#include "backend/cpu/cpu_backend.hpp"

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
    if (count() == 1 || tasks <= 1) {
      for (Index task = 0; task < tasks; ++task) work(task, 0);
      return;
    }
    std::atomic<Index> next = 0;
    std::vector<std::pair<Index, std::exception_ptr>> failures(count(), {tasks, nullptr});
    const auto take_tasks = [&](int thread) {
      for (Index task = next++; task < tasks; task = next++) {
        try {
          work(task, thread);
        } catch (...) {
          failures[thread] = {task, std::current_exception()};
          next = tasks;
        }
      }
    };
    using Taker = decltype(take_tasks);
    cpu_->run(
        {count(), 1}, [](const void* taker, cpu::Team team) { (*static_cast<Taker*>(taker))(team.index()); },
        &take_tasks);
    const auto first = std::ranges::min(failures, {}, [](const auto& failure) { return failure.first; });
    if (first.second) std::rethrow_exception(first.second);
  }

 private:
  const CpuBackend* cpu_ = nullptr;
};

}  // namespace resolvent::detail
