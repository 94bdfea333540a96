#pragma once

#include "core/internals.hpp"
#include "factor/approximate_inverse.hpp"
#include "factor/plan.hpp"
#include "precondition/left_preconditioned.hpp"
#include "precondition/red_black.hpp"
#include "solver/checked_solve.hpp"
#include "sparse/sparse_operator.hpp"
#include "sparse/sparse_storage.hpp"

namespace resolvent::detail {

/// Turns a matrix and options into a preconditioner and a method, and keeps them in step with the matrix's
/// values.
template <class T>
class SolverState {
 public:
  SolverState(std::shared_ptr<SparseStorage<T>> matrix, const SolverOptions& options);

  /// b and x are vectors or dense matrices.
  std::vector<Report> solve(const Window& b, const Window& x);

 private:
  using V = Native<T>;

  /// All that depends on the number of columns, or refers to the operators.
  struct Workspace {
    int columns;
    std::optional<LeftPreconditioned<V>> left_preconditioned;
    std::unique_ptr<Iteration<V>> iteration;
  };

  Backend& backend() const { return backend_of(matrix_->context()); }
  /// Null if there is none, or if it failed.
  const Operator<V>* preconditioner() const { return inverse_ && !failure_ ? &inverse_->inverse() : nullptr; }

  /// Returns the seconds that it took, which are 0 if all was up to date.
  double set_up(const Csr<V>& csr, int columns);
  void follow_values(const Csr<V>& csr);
  std::unique_ptr<ApproximateInverse<V>> make_inverse(const Pattern& pattern) const;
  bool try_red_black(const Csr<V>& csr);
  Method method_for(const Csr<V>& csr) const;
  std::unique_ptr<Workspace> make_workspace(int columns) const;
  CheckedSolve<V> checked_solve(const Csr<V>& csr) const;
  Report report_of(const Verdict& verdict) const;

  std::shared_ptr<SparseStorage<T>> matrix_;
  SolverOptions options_;
  Preconditioner kind_;
  std::optional<FactorPlan> plan_;
  std::optional<Index> version_;
  Method method_ = Method::cg;
  std::optional<SparseOperator<V>> true_matrix_;
  std::optional<SparseOperator<V>> fast_matrix_;
  std::unique_ptr<ApproximateInverse<V>> inverse_;
  std::unique_ptr<RedBlackSystem<V>> red_black_;  // In place of inverse_.
  std::optional<FactorisationError> failure_;
  std::unique_ptr<Workspace> workspace_;
};

}  // namespace resolvent::detail
