#include "output/solve_report.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "output/json.hpp"
#include "output/messages.hpp"

namespace resolvent::cli {

namespace {

/// Of a Report or an Attempt.
Json outcome_json(const auto& report) {
  return {{"converged", report.reason == StopReason::converged},
          {"reason", to_string(report.reason)},
          {"iterations", report.iterations},
          {"relative_residual", report.relative_residual}};
}

Json error_json(const Report& report) {
  return report.estimated_error ? Json(*report.estimated_error) : Json();
}

Json attempts_json(const Report& report) {
  Json attempts = Json::array();
  for (const Attempt& attempt : report.attempts) {
    Json entry{{"options", attempt.options}, {"why", attempt.why}};
    entry.update(outcome_json(attempt));
    if (!attempt.detail.empty()) entry["detail"] = attempt.detail;
    attempts.push_back(entry);
  }
  return attempts;
}

Json factors_json(const FactorSummary& factors) {
  Json json{{"analysis_seconds", factors.analysis_seconds},
            {"factor_seconds", factors.factor_seconds},
            {"entries", factors.entries},
            {"operations", factors.operations}};
  if (factors.inertia)
    json["inertia"] = {{"positive", factors.inertia->positive}, {"negative", factors.inertia->negative}};
  return json;
}

Json report_json(const SolveRequest& request, const SystemSummary& system, const Run& run) {
  const Report worst = run.worst();
  Json report = outcome_json(worst);
  report.update({{"estimated_error", error_json(worst)},
                 {"method", to_string(worst.method)},
                 {"preconditioner", to_string(worst.preconditioner)},
                 {"options", worst.options},
                 {"device", to_string(worst.device)},
                 {"setup_seconds", run.setup_seconds},
                 {"solve_seconds", run.solve_seconds},
                 {"device_description", system.device_description},
                 {"ranks", system.ranks},
                 {"transport", system.transport.empty() ? "none" : system.transport},
                 {"matrix", request.matrix},
                 {"rhs", system.rhs_source},
                 {"scalar", to_string(system.scalar)},
                 {"rows", system.rows},
                 {"cols", system.cols},
                 {"entries", system.entries}});
  if (!worst.detail.empty()) report["detail"] = worst.detail;
  if (run.true_error) report["true_error"] = *run.true_error;
  if (worst.factors) report["factors"] = factors_json(*worst.factors);
  report["attempts"] = attempts_json(worst);
  for (const Report& column : run.columns) {
    report["columns"].push_back(outcome_json(column));
    report["columns"].back()["estimated_error"] = error_json(column);
    report["columns"].back()["options"] = column.options;
  }
  return report;
}

std::string outcome_text(const auto& report) {
  return fmt::format("{} after {} iteration{}, true relative residual {:.2e}", to_string(report.reason),
                     report.iterations, report.iterations == 1 ? "" : "s", report.relative_residual);
}

/// The line follows the solver's name, so it gives that solver's own iterations.
std::string result_text(Report report) {
  const Index in_all = report.iterations;
  const auto own = std::find_if(report.attempts.rbegin(), report.attempts.rend(),
                                [&](const Attempt& attempt) { return attempt.options == report.options; });
  if (own != report.attempts.rend()) report.iterations = own->iterations;
  std::string text = outcome_text(report);
  if (report.estimated_error) text += fmt::format(", estimated error {:.0e}", *report.estimated_error);
  if (report.attempts.size() > 1)
    text += fmt::format(" ({} iteration{} in all attempts)", in_all, in_all == 1 ? "" : "s");
  return text;
}

void print_attempts(const Report& report) {
  for (const Attempt& attempt : report.attempts) {
    if (attempt.reason == StopReason::converged || report.attempts.size() == 1) break;
    print_field("tried", fmt::format("{}: {}", attempt.options, attempt.why));
    print_field("", outcome_text(attempt));
    if (!attempt.detail.empty()) print_field("", attempt.detail);
  }
  print_field("solver", report.options);
  if (report.attempts.size() == 1 || (report.converged() && !report.attempts.empty()))
    print_field("chosen because", report.attempts.back().why);
}

void print_text(const SolveRequest& request, const SystemSummary& system, const Run& run) {
  const Report worst = run.worst();
  for (std::size_t line = 0; line < system.description.size(); ++line)
    print_field(line == 0 ? "problem" : "", system.description[line]);
  print_field("matrix", fmt::format("{}: {} x {}, {} entries, {}", request.matrix, system.rows, system.cols,
                                    system.entries, to_string(system.scalar)));
  print_field("right-hand side", system.rhs_source);
  print_field("device", fmt::format("{} ({})", to_string(worst.device), system.device_description));
  if (!system.transport.empty())
    print_field("ranks", fmt::format("{}, with the transport {}", system.ranks, system.transport));
  print_attempts(worst);
  if (worst.converged() && !worst.detail.empty()) print_field("note", worst.detail);
  for (std::size_t j = 0; j < run.columns.size(); ++j) {
    print_field(run.columns.size() == 1 ? "result" : fmt::format("column {}", j + 1),
                result_text(run.columns[j]));
  }
  if (run.true_error)
    print_field("true error", fmt::format("{:.0e}, relative to the exact solution", *run.true_error));
  print_field(
      "time",
      fmt::format("set-up {:.3f} ms, solve {:.3f} ms{}", 1e3 * run.setup_seconds, 1e3 * run.solve_seconds,
                  request.repeat > 1 ? fmt::format(" (the fastest of {})", request.repeat) : ""));
}

}  // namespace

Report Run::worst() const {
  Report worst = std::ranges::max(columns, {}, [](const Report& column) {
    return column.converged() ? column.attempts.size() : std::numeric_limits<std::size_t>::max();
  });
  for (const Report& column : columns) {
    worst.iterations = std::max(worst.iterations, column.iterations);
    if (std::isnan(column.relative_residual) || column.relative_residual > worst.relative_residual) {
      worst.relative_residual = column.relative_residual;
    }
    if (worst.estimated_error &&
        (!column.estimated_error || column.estimated_error > worst.estimated_error)) {
      worst.estimated_error = column.estimated_error;
      if (worst.converged()) worst.detail = column.detail;
    }
  }
  return worst;
}

void print_report(const SolveRequest& request, const SystemSummary& system, const Run& run) {
  request.json ? print_json(report_json(request, system, run)) : print_text(request, system, run);
  if (request.options.print_view) print_remark(remarks_stream(request), "\n" + run.view);
  if (request.log_view) print_remark(remarks_stream(request), "\n" + to_string(run.log));

  const Report worst = run.worst();
  if (worst.converged()) return;
  std::fflush(stdout);  // So that the explanation comes last where both streams go to one file.
  print_message(fmt::format("not solved ({}): {}", to_string(worst.reason), explain(worst.reason)));
  if (!worst.detail.empty()) print_message(worst.detail);
  if (request.output) print_message(*request.output + " was not written");
}

}  // namespace resolvent::cli
