#include "interrupt.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <ctime>
#include <string_view>

#include "commands.hpp"
#include "ranks/launcher.hpp"

namespace resolvent::cli {

namespace {

// The handler may run on any thread, and may use only lock-free atomics and a few system calls.
std::atomic<int> deferrals = 0;
std::atomic<double> first_interrupt = 0;
std::atomic<bool> says_so = true;

void on_interrupt(int /*signal*/) {
  // Programs such as `timeout` send the signal twice at once, which is still one request.
  constexpr double seconds_of_echo = 0.25;
  timespec clock{};
  clock_gettime(CLOCK_MONOTONIC, &clock);
  const double now = static_cast<double>(clock.tv_sec) + 1e-9 * static_cast<double>(clock.tv_nsec);
  double first = 0;
  if (first_interrupt.compare_exchange_strong(first, now) ? deferrals > 0 : now - first < seconds_of_echo)
    return;

  constexpr std::string_view message = "\nresolvent: interrupted\n";
  [[maybe_unused]] const auto written = ::write(STDERR_FILENO, message.data(), says_so ? message.size() : 0);
  _exit(static_cast<int>(ExitStatus::not_solved));
}

std::atomic<int> termination = 0;

void on_termination(int signal) { termination = signal; }

// A signal that is ignored, as under nohup, or that has another handler, stays as it is.
void replace_termination_handler(void (*expected)(int), void (*handler)(int)) {
  for (const int signal : {SIGTERM, SIGHUP}) {
    struct sigaction action {};
    if (sigaction(signal, nullptr, &action) == 0 && action.sa_handler == expected)
      std::signal(signal, handler);
  }
}

}  // namespace

void handle_interrupts() {
  says_so = is_first_rank();
  if (launch()) std::signal(SIGTERM, on_interrupt);  // Open MPI passes Ctrl-C on as this.
  // A shell has its background jobs ignore the signal.
  if (std::signal(SIGINT, on_interrupt) == SIG_IGN) std::signal(SIGINT, SIG_IGN);
}

void ignore_interrupts() {
  std::signal(SIGINT, SIG_IGN);
  std::signal(SIGTERM, SIG_IGN);
}

DeferredInterrupt::DeferredInterrupt() { ++deferrals; }

DeferredInterrupt::~DeferredInterrupt() { --deferrals; }

DeferredTermination::DeferredTermination() { replace_termination_handler(SIG_DFL, on_termination); }

DeferredTermination::~DeferredTermination() {
  replace_termination_handler(on_termination, SIG_DFL);
  if (termination != 0) std::raise(termination);
}

bool was_interrupted() { return first_interrupt != 0; }

}  // namespace resolvent::cli
