#pragma once

#include "core/internals.hpp"
#include "precondition/jacobi.hpp"
#include "precondition/left_preconditioned.hpp"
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

  /// All that depends on the method and the number of columns. New values leave its graphs good.
  struct Workspace {
    Method method;
    int columns;
    std::optional<LeftPreconditioned<V>> left_preconditioned;
    std::unique_ptr<KrylovMethod<V>> krylov;
  };

  Backend& backend() const { return backend_of(matrix_->context()); }
  Preconditioner preconditioner() const { return options_.preconditioner.value_or(Preconditioner::jacobi); }
  int panel_width(Index columns) const;

  /// Returns the seconds that it took, which are 0 if all was up to date.
  double set_up(const Csr<V>& csr, int columns);
  void follow_values(const Csr<V>& csr);
  std::unique_ptr<Workspace> make_workspace(int columns) const;
  CheckedSolve<V> checked_solve() const;

  std::shared_ptr<SparseStorage<T>> matrix_;
  SolverOptions options_;
  std::optional<Index> version_;
  Method method_ = Method::cg;
  std::optional<SparseOperator<V>> true_matrix_;
  std::optional<SparseOperator<V>> fast_matrix_;
  std::optional<Jacobi<V>> jacobi_;
  std::unique_ptr<Workspace> workspace_;
};

}  // namespace resolvent::detail
