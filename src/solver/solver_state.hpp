#pragma once

#include "precondition/left_preconditioned.hpp"
#include "solver/checked_solve.hpp"
#include "solver/preconditioning.hpp"
#include "solver/system_matrix.hpp"

namespace resolvent::detail {

/// Joins a matrix, a preconditioner and a method, and sets them up again as far as a change requires.
template <class T>
class SolverState {
 public:
  SolverState(SharedStorage<T> matrix, const SolverOptions& options);

  void set_monitor(Monitor monitor) { monitor_ = std::move(monitor); }

  /// b and x are vectors or dense matrices.
  std::vector<Report> solve(const Window& b, const Window& x);
  std::string view() const;

 private:
  using V = Native<T>;

  /// All that depends on the number of columns, or refers to the operators.
  struct Workspace {
    int columns;
    std::optional<LeftPreconditioned<V>> left_preconditioned;
    std::unique_ptr<Iteration<V>> iteration;
  };

  Backend& backend() const { return matrix_.backend(); }

  /// Returns the seconds that it took, which are 0 if all was up to date.
  double set_up(int columns);
  void follow_values();
  std::unique_ptr<Workspace> make_workspace(int columns) const;
  CheckedSolve<V> checked_solve(Index first_column) const;
  Report report_of(const Verdict& verdict) const;

  const SolverOptions options_;
  SystemMatrix<T> matrix_;
  Preconditioning<T> preconditioning_;
  Monitor monitor_;
  std::optional<Index> version_;
  Method method_ = Method::cg;
  const Operator<V>* iterated_ = nullptr;  // The product that the method applies.
  std::unique_ptr<Workspace> workspace_;
};

}  // namespace resolvent::detail
