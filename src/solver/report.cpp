#include "resolvent/report.hpp"

#include <fmt/core.h>

#include <array>

#include "resolvent/error.hpp"
#include "solver/require_convergence.hpp"

namespace resolvent {

namespace {

struct Wording {
  std::string_view name;
  std::string_view explanation;
};

// In the order of the enumerators.
constexpr std::array<Wording, 12> wordings{{
    {"converged", "x passed the test of success, with a residual recomputed from the matrix"},
    {"iteration_limit", "the iteration limit was reached; raise -ksp_max_it, or try another -ksp_type"},
    {"stagnated",
     "the residual stopped falling: the matrix is singular, the tolerance is below what rounding allows, or "
     "the "
     "method is too weak; try a looser -ksp_rtol, a stronger -pc_type, or with gmres a larger "
     "-ksp_gmres_restart"},
    {"diverged",
     "the iteration diverged: the matrix may be singular, or may not suit the method; try another -ksp_type"},
    {"breakdown",
     "the method broke down on a zero divisor: the matrix may be singular; if it is not, try another "
     "-ksp_type or -pc_type"},
    {"indefinite_matrix",
     "the matrix is indefinite or singular, which cg, fcg, chebyshev and cholesky do not allow; try "
     "-ksp_type minres or gmres, or -pc_type lu"},
    {"indefinite_preconditioner",
     "the method found the preconditioner to be indefinite, as jacobi is on a diagonal of both signs; try "
     "-ksp_type "
     "gmres"},
    {"not_finite",
     "a NaN or an infinity is in the matrix, the right-hand side or the guess, or arose by overflow"},
    {"singular", "the matrix is singular, or does not have full rank, to working precision"},
    {"preconditioner_failed",
     "the preconditioner lost a pivot; try -pc_factor_shift_type, or another -pc_type"},
    {"interrupted", "the solve was stopped on request, before it met the tolerance"},
    {"too_slow", "it was not on course to finish before something stronger would"},
}};

}  // namespace

std::string_view to_string(StopReason reason) { return wordings.at(static_cast<std::size_t>(reason)).name; }

std::string_view explain(StopReason reason) {
  return wordings.at(static_cast<std::size_t>(reason)).explanation;
}

std::string to_string(const Report& report) {
  return fmt::format("Linear solve {} due to {} iterations {}",
                     report.converged() ? "converged" : "did not converge",
                     report.converged() ? "true_residual" : to_string(report.reason), report.iterations);
}

void detail::require_convergence(const SolverOptions& options, const std::vector<Report>& reports) {
  for (std::size_t column = 0; options.error_if_not_converged && column < reports.size(); ++column) {
    const Report& report = reports[column];
    if (report.converged()) continue;
    throw ConvergenceError(fmt::format(
        "the solve{} did not converge: {}{}{}",
        reports.size() > 1 ? fmt::format(" for right-hand side {} of {}", column + 1, reports.size()) : "",
        explain(report.reason), report.detail.empty() ? "" : "; ", report.detail));
  }
}

std::string_view to_string(FactorPhase phase) {
  constexpr std::array names{"matching", "ordering", "symbolic", "numeric"};
  return names.at(static_cast<std::size_t>(phase));
}

std::string to_string(const Iterate& iterate) {
  const std::optional<double>& recomputed = iterate.true_relative_residual;
  return fmt::format("{:5} relative residual {:.6e}{}{}", iterate.iteration, iterate.relative_residual,
                     recomputed ? fmt::format(" true {:.6e}", *recomputed) : "",
                     iterate.column > 0 ? fmt::format(" in column {}", iterate.column + 1) : "");
}

}  // namespace resolvent
