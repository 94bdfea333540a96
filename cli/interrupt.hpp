#pragma once

namespace resolvent::cli {

/// From now on, Ctrl-C ends the program with a message and the status `not_solved`.
void handle_interrupts();
void ignore_interrupts();

/// While one lives, the first Ctrl-C is only noted, so that work can end in good order. A second still ends
/// the program.
class DeferredInterrupt {
 public:
  DeferredInterrupt();
  DeferredInterrupt(const DeferredInterrupt&) = delete;
  DeferredInterrupt& operator=(const DeferredInterrupt&) = delete;
  ~DeferredInterrupt();
};

/// While one lives, SIGTERM and SIGHUP wait, so that a file being written leaves no temporary file behind.
class DeferredTermination {
 public:
  DeferredTermination();
  DeferredTermination(const DeferredTermination&) = delete;
  DeferredTermination& operator=(const DeferredTermination&) = delete;
  ~DeferredTermination();
};

bool was_interrupted();

}  // namespace resolvent::cli
