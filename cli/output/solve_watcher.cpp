#include "output/solve_watcher.hpp"

#include <fmt/core.h>

#include "interrupt.hpp"
#include "output/messages.hpp"
#include "output/solve_report.hpp"
#include "ranks/launcher.hpp"

namespace resolvent::cli {

bool SolveWatcher::beat(const Iterate& iterate) {
  if (const auto& factoring = iterate.factoring) {
    status_.show(factoring->phase == FactorPhase::numeric
                     ? fmt::format("factoring: {:.0f}% of the operations", 100 * factoring->share)
                     : fmt::format("factoring: the {} phase", to_string(factoring->phase)));
  } else if (!prints()) {
    status_.show(fmt::format("iteration {}, relative residual {:.1e}{}", iterate.iteration,
                             iterate.relative_residual,
                             iterate.column > 0 ? fmt::format(" in column {}", iterate.column + 1) : ""));
  }
  return !was_interrupted();
}

void SolveWatcher::note(const Iterate& iterate) {
  if (!is_first_rank()) return;
  if (request_.plot) history_.push_back(iterate);
  if (!prints()) return;
  status_.clear();
  print_remark(remarks_stream(request_), to_string(iterate) + "\n");
}

}  // namespace resolvent::cli
