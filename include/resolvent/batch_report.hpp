#pragma once

#include <string>
#include <vector>

#include "resolvent/array.hpp"
#include "resolvent/report.hpp"

namespace resolvent {

/// How the solve of one system ended. With several right-hand sides, the figures are those of the worst.
struct BatchOutcome {
  StopReason reason = StopReason::converged;
  Method method = Method::preonly;
  Preconditioner preconditioner = Preconditioner::lu;
  int iterations = 0;           ///< Of the last attempt. A direct solve counts one, and one to refine.
  float relative_residual = 0;  ///< ‖b − Ax‖ / ‖b‖ of the x returned, recomputed; 0 when b is 0.
  float estimated_error = 0;    ///< Of max |x − x*| / max |x|, on the high side. 1 means no certain digit.
};

/// One of the ways in which the solver tried. Each gets the systems that those before it left.
struct BatchAttempt {
  std::string method;  ///< Such as "sparse LU with diagonal pivots".
  Index systems = 0;
  Index solved = 0;
};

struct BatchReport {
  Array<BatchOutcome> outcomes;  ///< One for each system. They stay on the device until they are read.
  std::vector<Index> failures;   ///< The systems that were not solved, in ascending order.
  std::vector<BatchAttempt> attempts;
  double seconds = 0;

  bool converged() const { return failures.empty(); }
};

/// A line on the batch, and on its first failure.
std::string to_string(const BatchReport& report);

}  // namespace resolvent
