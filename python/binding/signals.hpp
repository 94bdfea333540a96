#pragma once

#include <nanobind/nanobind.h>

#include <chrono>

#include "gil.hpp"
#include "resolvent/report.hpp"

namespace resolvent::python {

/// Lets Ctrl-C end long work. Taking the GIL from a busy thread costs milliseconds, so it looks only so
/// often.
class SignalCheck {
 public:
  /// Runs Python's signal handlers, and throws what they raise. A file's progress may come from any thread.
  void operator()() {
    if (!WithoutGil::is_on_pythons_thread()) return;
    if (Clock::now() - last_ < std::chrono::milliseconds(50)) return;
    WithoutGil::interrupt([&] {
      last_ = Clock::now();
      if (PyErr_CheckSignals() != 0) throw nanobind::python_error();
    });
  }

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point last_ = Clock::now();
};

/// A heartbeat that stops only by what a signal's handler raises.
inline Heartbeat checking_signals() {
  return [check = SignalCheck()](const Iterate&) mutable {
    check();
    return true;
  };
}

}  // namespace resolvent::python
