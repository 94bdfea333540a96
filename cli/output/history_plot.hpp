#pragma once

#include <string>
#include <vector>

#include "output/svg.hpp"
#include "resolvent/report.hpp"

namespace resolvent::cli {

/// Each column's residuals on a logarithmic scale: a line for the monitor's, and a dot for the report's.
Svg plot_history(const std::string& title, const std::vector<Iterate>& history,
                 const std::vector<Report>& reports, const Report& worst, double tolerance);

}  // namespace resolvent::cli
