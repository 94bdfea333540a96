#pragma once

#include <functional>

#include "backend/profile.hpp"

namespace resolvent::detail {

/// Carries the heartbeat of the outer solve down to the inner ones, which may run for long.
class Interruption {
 public:
  /// For one solve. With no function, nothing interrupts it.
  explicit Interruption(std::function<bool()> goes_on = {}) : goes_on_(std::move(goes_on)) {}

  bool is_watched() const { return bool{goes_on_}; }
  bool is_raised() const { return is_raised_; }

  /// Asks the function, about ten times a second. Returns whether this rank should stop.
  bool poll() {
    constexpr double seconds_between_polls = 0.1;
    if (goes_on_ && !is_raised_ && since_last_poll_.seconds() >= seconds_between_polls) {
      is_raised_ = !goes_on_();
      since_last_poll_ = {};
    }
    return is_raised_;
  }

 private:
  std::function<bool()> goes_on_;
  Stopwatch since_last_poll_;
  bool is_raised_ = false;
};

}  // namespace resolvent::detail
