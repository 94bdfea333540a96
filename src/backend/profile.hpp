#pragma once

#include <chrono>
#include <optional>

#include "resolvent/log.hpp"

namespace resolvent::detail {

class Backend;

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

/// The least work that an operation needs.
struct Cost {
  double flops = 0;
  double bytes = 0;
};

/// A running log.
class Profile {
 public:
  /// The clock and the counters at one moment.
  struct Mark {
    Stopwatch since;
    Counters counters;
    Cost cost;
  };

  explicit Profile(Backend& backend);

  /// These three wait for the device.
  Mark open(const char* operation);
  void close(const char* operation, const Mark& start, Cost cost);
  Log finish();

 private:
  Mark mark();
  LogEntry& entry(const char* operation);
  void add_since(const Mark& start, LogEntry& totals);

  Backend& backend_;
  Cost cost_;
  Log log_;
  Mark start_;
};

/// Logs its own lifetime as one call of an operation. With no log running it costs one branch.
/// The cost is the operation's own: that of timed operations inside it is added.
class Timed {
 public:
  Timed(Backend& backend, const char* operation, Cost cost = {});
  Timed(const Timed&) = delete;
  Timed& operator=(const Timed&) = delete;
  ~Timed();

 private:
  Backend& backend_;
  const char* operation_;
  Cost cost_;
  std::optional<Profile::Mark> start_;
};

}  // namespace resolvent::detail
