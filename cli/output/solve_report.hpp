#pragma once

#include <cstdio>
#include <string>
#include <vector>

#include "commands.hpp"
#include "resolvent/report.hpp"

namespace resolvent::cli {

/// One set-up and solve of all right-hand sides.
struct Run {
  std::vector<Report> columns;  ///< At least one.
  double setup_seconds = 0;
  double solve_seconds = 0;
  Log log;
  std::string view;                  ///< For -ksp_view.
  std::optional<double> true_error;  ///< max |x − x*| / max |x*|, if the exact x* is known.

  /// The first failure, or else the column with the most attempts; with the most iterations and the largest
  /// residual of any.
  Report worst() const;
};

struct SystemSummary {
  Index rows = 0;
  Index cols = 0;
  Index entries = 0;
  ScalarType scalar = ScalarType::f64;
  std::string rhs_source;
  std::string device_description;
  int ranks = 1;
  std::string transport;  ///< Empty if the system is not distributed.
  std::vector<std::string> description;
};

/// Where what -ksp_view, -ksp_monitor and -log_view ask for goes.
inline std::FILE* remarks_stream(const SolveRequest& request) { return request.json ? stderr : stdout; }

/// Prints the outcome on standard output, and explains a failure on standard error.
void print_report(const SolveRequest& request, const SystemSummary& system, const Run& run);

}  // namespace resolvent::cli
