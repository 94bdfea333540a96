#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "resolvent/context.hpp"
#include "resolvent/factor_summary.hpp"
#include "resolvent/options.hpp"

namespace resolvent {

enum class StopReason {
  converged,                  ///< x passed the tests that SolverOptions describes.
  iteration_limit,            ///< -ksp_max_it iterations were not enough.
  stagnated,                  ///< Restarting no longer reduces the true residual.
  diverged,                   ///< The residual grew past all hope of recovery.
  breakdown,                  ///< The method met a zero that it has to divide by.
  indefinite_matrix,          ///< CG, Chebyshev or Cholesky found the matrix to be indefinite or singular.
  indefinite_preconditioner,  ///< A method that needs a definite preconditioner found it not to be.
  not_finite,                 ///< A NaN or an infinity was in the input, or arose by overflow.
  singular,                   ///< LU or QR lost a pivot, or the system proved inconsistent.
  preconditioner_failed,      ///< Any other preconditioner did.
  interrupted,                ///< The heartbeat returned false.
  too_slow,                   ///< Only in an Attempt: it was given up for something stronger.
};

/// The enumerator's name.
std::string_view to_string(StopReason reason);
/// A sentence for the user: what happened, and what to try.
std::string_view explain(StopReason reason);

/// One of the ways in which the solver tried to solve for a right-hand side.
struct Attempt {
  std::string options;  ///< Such as "-ksp_type cg -pc_type gamg".
  std::string why;      ///< It was chosen.
  StopReason reason = StopReason::too_slow;
  Index iterations = 0;
  double relative_residual = 0;
  std::string detail;
};

/// How the solve for one right-hand side ended.
struct Report {
  StopReason reason = StopReason::iteration_limit;
  Index iterations = 0;          ///< Of all attempts together.
  double relative_residual = 0;  ///< ‖b − Ax‖ / ‖b‖ of the x returned, recomputed; 0 when b is 0.
  Method method = Method::cg;
  Preconditioner preconditioner = Preconditioner::none;
  Device device = Device::cpu;
  double setup_seconds = 0;  ///< What this call spent on packing, the preconditioner and work vectors.
  double solve_seconds = 0;  ///< For all right-hand sides of the call together.
  std::string detail;   ///< A failure's likely cause and a remedy; or a note on the factors or least squares.
  std::string options;  ///< Added to those given, they go straight to the method and preconditioner above.
  std::vector<Attempt> attempts;  ///< In order, if the solver had anything to choose. A success is the last.
  /// An estimate of max |x − x*| / max |x|, where x* is the exact solution. It errs on the high side, and 1
  /// means that no digit is certain. Empty if there is no estimate.
  std::optional<double> estimated_error{};
  /// If the preconditioner is a complete factorisation of a sparse matrix on one rank.
  std::optional<FactorSummary> factors{};

  bool converged() const { return reason == StopReason::converged; }
};

/// The line that -ksp_converged_reason prints, with no newline.
std::string to_string(const Report& report);

/// The phases of a sparse factorisation. The first also scales the matrix.
enum class FactorPhase { matching, ordering, symbolic, numeric };

/// The enumerator's name.
std::string_view to_string(FactorPhase phase);

/// How far a sparse factorisation has come.
struct FactorProgress {
  FactorPhase phase = FactorPhase::matching;
  double share = 0;  ///< Of the numeric phase's operations that are done, from 0 to 1.
};

/// Where the solve for one right-hand side stands.
struct Iterate {
  Index column = 0;                                ///< Of b, from 0.
  Index iteration = 0;                             ///< 0 before the first. Restarts do not reset it.
  double relative_residual = 0;                    ///< The method's own estimate of ‖b − Ax‖ / ‖b‖.
  std::optional<double> true_relative_residual{};  ///< For a monitor with Residuals::recomputed.
  /// For a heartbeat, while a matrix is factored. The iteration is then 0, and the residual 1.
  std::optional<FactorProgress> factoring{};
};

/// The line that -ksp_monitor prints, with no newline. It names any column but the first.
std::string to_string(const Iterate& iterate);

using Monitor = std::function<void(const Iterate&)>;
/// What a monitor is told. Recomputing costs a product with the matrix at each iteration.
enum class Residuals { estimated, recomputed };

/// Returns whether the solve should go on.
using Heartbeat = std::function<bool(const Iterate&)>;

}  // namespace resolvent
