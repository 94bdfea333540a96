#pragma once

#include <utility>
#include <vector>

#include "commands.hpp"
#include "output/status_line.hpp"
#include "resolvent/solver.hpp"

namespace resolvent::cli {

/// Follows a solve for the user: prints the residuals or shows the progress, keeps the history for a plot,
/// and stops at Ctrl-C.
class SolveWatcher {
 public:
  SolveWatcher(const SolveRequest& request, StatusLine& status) : request_(request), status_(status) {}

  /// Only the first solver is monitored, so that repeats run at full speed.
  template <Scalar T>
  void watch(Solver<T>& solver) {
    solver.set_heartbeat([this](const Iterate& iterate) { return beat(iterate); });
    if (std::exchange(has_watched_, true) || !(prints() || request_.plot)) return;
    solver.set_monitor([this](const Iterate& iterate) { note(iterate); },
                       request_.options.print_true_residuals ? Residuals::recomputed : Residuals::estimated);
  }

  const std::vector<Iterate>& history() const { return history_; }

 private:
  bool prints() const { return request_.options.print_residuals || request_.options.print_true_residuals; }
  bool beat(const Iterate& iterate);
  void note(const Iterate& iterate);

  const SolveRequest& request_;
  StatusLine& status_;
  bool has_watched_ = false;
  std::vector<Iterate> history_;
};

}  // namespace resolvent::cli
