#pragma once

// At exit, Python ends a daemon thread when it next asks for the GIL, by unwinding its stack. Our destructors
// cannot run then, so such a thread is parked instead, as Python itself does from 3.14.

#include <cxxabi.h>
#include <nanobind/nanobind.h>
#include <unistd.h>

namespace resolvent::python {

template <class Work>
auto parking_at_exit(Work work) {
  try {
    return work();
  } catch (const abi::__forced_unwind&) {
    for (;;) pause();
  }
}

/// Releases the GIL for its lifetime.
class WithoutGil {
 public:
  WithoutGil() { release(); }
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil() { acquire(); }

  /// False on the library's own threads, which Python does not know.
  static bool is_on_pythons_thread() { return released_ != nullptr; }

  /// Runs work() with the GIL, on a thread that is within a WithoutGil.
  template <class Work>
  static auto interrupt(Work work) {
    struct Locked {
      Locked() { acquire(); }
      ~Locked() { release(); }
    } const locked;
    return parking_at_exit(work);
  }

 private:
  static void release() { released_ = PyEval_SaveThread(); }
  static void acquire() {
    parking_at_exit([] { PyEval_RestoreThread(released_); });
  }

  // PyGILState_Ensure would look for it in an interpreter that may be gone.
  static inline thread_local PyThreadState* released_ = nullptr;
};

}  // namespace resolvent::python
