#pragma once

#include <atomic>
#include <thread>

#include "backend/cpu/threads.hpp"
#include "backend/profile.hpp"
#include "resolvent/report.hpp"

namespace resolvent::detail {

class Communicator;

/// What complete factors take, if no pivot is delayed.
struct FactorSize {
  double entries = 0;
  double operations = 0;  ///< In real arithmetic.
};

/// Tells a heartbeat how far a factorisation has come, and ends the factorisation by an exception: the
/// heartbeat's own, or InterruptedError if it returns false. Any thread may report, but only the one that
/// began to watch calls the heartbeat. Until then a report does nothing.
class FactorWatch {
 public:
  /// The watch calls the heartbeat, which may be empty, while this lives.
  class Watching {
   public:
    Watching(const FactorWatch& watch, const Heartbeat& heartbeat);
    Watching(const Watching&) = delete;
    Watching& operator=(const Watching&) = delete;
    ~Watching();

   private:
    const FactorWatch& watch_;
  };

  /// While this lives, `review` hears the size of complete factors before any of them is computed. It refuses
  /// them by throwing.
  class Reviewing {
   public:
    Reviewing(const FactorWatch& watch, std::function<void(const FactorSize&)> review) : watch_(watch) {
      watch.review_ = std::move(review);
    }
    Reviewing(const Reviewing&) = delete;
    Reviewing& operator=(const Reviewing&) = delete;
    ~Reviewing() { watch_.review_ = nullptr; }

   private:
    const FactorWatch& watch_;
  };

  void announce(const FactorSize& size) const {
    if (review_) review_(size);
  }

  bool is_watching() const { return is_active_; }

  /// The heartbeat hears of a new phase at once, and of its progress about ten times a second.
  void report(FactorPhase phase, double share = 0) const;
  /// The same, with nothing new to tell. It reads the clock.
  void check() const {
    if (is_active_) beat_if_due();
  }
  /// For a loop whose steps are too short to read the clock in each.
  void check_at(Index step) const {
    if (step % 1024 == 1023) check();
  }

  /// Threads::share(), for work that reports. The heartbeat goes on while its thread waits for the others.
  template <class Work>
  void share(Threads threads, Index tasks, const Work& work) const try {
    is_active_ ? threads.share(tasks, work, [this] { check(); }) : threads.share(tasks, work);
  } catch (...) {
    if (is_caller() && cause_) std::rethrow_exception(cause_);
    throw;
  }

  /// Runs each rank's own work, which calls no collective. The ranks vote at every beat until all have
  /// finished, so that one with nothing to factor can stop the others. Collective.
  void on_each_rank(const Communicator& ranks, const std::function<void()>& work) const;

 private:
  bool is_caller() const { return std::this_thread::get_id() == caller_; }
  bool wants_to_stop(FactorProgress progress) const;
  void beat_if_due() const;
  void beat() const;

  // Nodes share the watch as a constant.
  mutable const Heartbeat* heartbeat_ = nullptr;
  mutable std::function<void(const FactorSize&)> review_;
  mutable const Communicator* voters_ = nullptr;
  mutable bool is_active_ = false;
  mutable std::thread::id caller_;
  mutable std::optional<FactorProgress> progress_;
  mutable Stopwatch since_last_beat_;
  mutable std::exception_ptr cause_;  // What the caller's thread threw.
  mutable std::atomic<bool> is_stopped_ = false;
};

}  // namespace resolvent::detail
