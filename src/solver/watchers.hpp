#pragma once

#include <fmt/core.h>

#include "resolvent/report.hpp"

namespace resolvent::detail {

/// Who follows a solve. Both functions may be empty.
struct Watchers {
  Monitor monitor;
  Residuals residuals = Residuals::estimated;
  Heartbeat heartbeat;

  /// Those for a panel, whose columns count from 0, with the printing that the options ask for. They refer to
  /// this object.
  Watchers for_panel(Index first_column, const SolverOptions& options) const {
    const bool prints = options.print_residuals || options.print_true_residuals;
    const auto show = [this, first_column, prints](Iterate iterate) {
      iterate.column += first_column;
      if (prints) fmt::print("{}\n", to_string(iterate));
      if (monitor) monitor(iterate);
    };
    const auto beat = [this, first_column](Iterate iterate) {
      iterate.column += first_column;
      return heartbeat(iterate);
    };
    return {monitor || prints ? Monitor(show) : Monitor(),
            options.print_true_residuals ? Residuals::recomputed : residuals,
            heartbeat ? Heartbeat(beat) : Heartbeat()};
  }
};

}  // namespace resolvent::detail
