#pragma once

#include <fmt/core.h>

#include "core/ranks/communicator.hpp"
#include "resolvent/report.hpp"

namespace resolvent::detail {

/// Writes an iterate to memory on the device.
using IterateWriter = std::function<void(void* x)>;

/// Who follows a solve. Both functions may be empty.
struct Watchers {
  Monitor monitor;
  Residuals residuals = Residuals::estimated;
  Heartbeat heartbeat;
  IterateWriter* iterate_writer = nullptr;  ///< It is empty except while the monitor runs.

  void call_monitor(const Iterate& at, IterateWriter writer) const {
    if (iterate_writer == nullptr) return monitor(at);
    const auto clear = [](IterateWriter* place) { *place = nullptr; };
    const std::unique_ptr<IterateWriter, decltype(clear)> lent(&(*iterate_writer = std::move(writer)));
    monitor(at);
  }

  /// Those for a panel, whose columns count from 0, with the printing that the options ask for. They refer to
  /// this object. The first rank prints, and what any rank watches, all do. Collective.
  Watchers for_panel(Index first_column, const SolverOptions& options, const Communicator& ranks) const {
    const bool prints = (options.print_residuals || options.print_true_residuals) && ranks.rank() == 0;
    const auto show = [this, first_column, prints](Iterate iterate) {
      iterate.column += first_column;
      if (prints) fmt::print("{}\n", to_string(iterate));
      if (monitor) monitor(iterate);
    };
    const auto beat = [this, first_column](Iterate iterate) {
      iterate.column += first_column;
      return !heartbeat || heartbeat(iterate);
    };
    return {ranks.any(monitor || prints) ? Monitor(show) : Monitor(),
            ranks.any(options.print_true_residuals || residuals == Residuals::recomputed)
                ? Residuals::recomputed
                : Residuals::estimated,
            ranks.any(bool{heartbeat}) ? Heartbeat(beat) : Heartbeat(), iterate_writer};
  }
};

}  // namespace resolvent::detail
