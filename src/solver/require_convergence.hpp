#pragma once

#include "resolvent/report.hpp"

namespace resolvent::detail {

/// Throws ConvergenceError for the first report that is no success, if the options ask for that.
void require_convergence(const SolverOptions& options, const std::vector<Report>& reports);

}  // namespace resolvent::detail
