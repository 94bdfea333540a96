#pragma once

// KSPMatSolve() and KSPMatSolveTranspose(). The KSP gets the most iterations and the largest residual of any
// column, and the reason of the first that failed.

#include "ksp/followed_ksp.hpp"

namespace resolvent::petsc {

/// Monitors and a program's test know of one residual only, and need the columns one by one.
bool can_solve_together(KSP ksp);

/// Returns the report that goes with the reason. Empty if there are no columns.
std::optional<Report> solve_together(KSP ksp, FollowedKsp& followed, Mat b, Mat x, Form form);

void solve_one_by_one(KSP ksp, Mat b, Mat x, Form form);

}  // namespace resolvent::petsc
