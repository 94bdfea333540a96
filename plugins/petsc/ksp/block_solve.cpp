#include "ksp/block_solve.hpp"

#include <algorithm>

#include "operands/columns.hpp"
#include "support/ranks.hpp"

namespace resolvent::petsc {

namespace {

class WorstOutcome {
 public:
  /// Returns whether the reason is now this column's.
  bool add(Index iterations, double residual_norm, KSPConvergedReason reason) {
    iterations_ = std::max(iterations_, iterations);
    if (!(residual_norm <= residual_norm_)) residual_norm_ = residual_norm;
    if (reason_ < 0) return false;
    reason_ = reason;
    return true;
  }

  /// PETSc does not test the reason after a block solve.
  void give_to(KSP ksp) const {
    set_progress(ksp, static_cast<PetscInt>(iterations_), static_cast<PetscReal>(residual_norm_), reason_);
    if (reason_ < 0 && get(KSPGetErrorIfNotConverged, ksp) == PETSC_TRUE)
      throw ConvergenceError(std::string("KSPMatSolve() has not converged, reason ") +
                             KSPConvergedReasons[reason_]);
  }

 private:
  Index iterations_ = 0;
  double residual_norm_ = 0;
  KSPConvergedReason reason_ = KSP_CONVERGED_ATOL;
};

}  // namespace

/// Only KSPSolve() scales b and x to match a matrix that PETSc has scaled.
bool can_solve_together(KSP ksp) {
  Mat matrix = nullptr;
  check(KSPGetOperators(ksp, &matrix, nullptr));
  return !on_any_rank(ranks_of(ksp), is_watched(ksp)) && !Criteria(ksp).asks_test() &&
         !has_type(matrix, MATMFFD) && !scales_matrix(ksp);
}

std::optional<Report> solve_together(KSP ksp, FollowedKsp& followed, Mat b, Mat x, Form form) {
  const Request request = followed.follow();
  Solver<Number>& solver = followed.solver_for(request);
  std::vector<Report> reports;
  std::vector<PetscReal> rhs_norms;
  reading(followed.system().rhs_layout(form), b, [&](const DenseMatrix<Number>& given) {
    rhs_norms = given.column_norms().to_host();
    modifying(followed.system().solution_layout(form), x,
              [&](DenseMatrix<Number>& found) { reports = solver.solve(given, found, form); });
  });
  if (MatNullSpace space = solutions_null_space(request.matrix, form))
    for_each_column(b, x, [&](Vec /*given*/, Vec found) { check(MatNullSpaceRemove(space, found)); });

  const Criteria criteria(ksp);
  WorstOutcome outcome;
  std::optional<Report> telling;
  for (std::size_t j = 0; j < reports.size(); ++j) {
    const double residual_norm = reports[j].relative_residual * rhs_norms[j];
    if (outcome.add(reports[j].iterations, residual_norm, criteria.reason_for(reports[j], residual_norm)))
      telling = std::move(reports[j]);
  }
  outcome.give_to(ksp);
  return telling;
}

void solve_one_by_one(KSP ksp, Mat b, Mat x, Form form) {
  WorstOutcome outcome;
  // The KSP keeps its last vectors, which must not be the columns that PETSc lends.
  for_each_column(b, x, [&](Vec given, Vec found) {
    const Owned<Vec> rhs(get(VecDuplicate, given));
    const Owned<Vec> solution(get(VecDuplicate, found));
    check(VecCopy(given, rhs.get()));
    check(VecCopy(found, solution.get()));
    check((form == Form::plain ? KSPSolve : KSPSolveTranspose)(ksp, rhs.get(), solution.get()));
    check(VecCopy(solution.get(), found));
    outcome.add(get(KSPGetIterationNumber, ksp), get(KSPGetResidualNorm, ksp),
                get(KSPGetConvergedReason, ksp));
  });
  outcome.give_to(ksp);
}

}  // namespace resolvent::petsc
