#pragma once

#include "precondition/left_preconditioned.hpp"
#include "solver/callback_operator.hpp"
#include "solver/checked_solve.hpp"
#include "solver/preconditioning.hpp"
#include "solver/system_matrix.hpp"

namespace resolvent::detail {

/// Joins a matrix, a preconditioner and a method, and sets them up again as far as a change requires.
/// A setter that throws InputError has changed nothing.
template <class T>
class SolverState {
 public:
  SolverState(std::unique_ptr<SystemMatrix<T>> matrix, const SolverOptions& options);

  void set_preconditioner(Apply<T> apply);
  void set_preconditioner_matrix(const SharedStorage<T>& matrix);
  /// With no basis for Aᴴ, a square matrix's is that for A.
  void set_null_space(const Window& basis, const Window* adjoint_basis);
  void set_monitor(Monitor monitor, Residuals residuals);
  void set_heartbeat(Heartbeat heartbeat);
  void set_near_null_space(const Window& vectors);
  void set_coordinates(const Window& coordinates);
  void set_reuse(Reuse reuse) { options_.multigrid.reuse = reuse; }

  /// b and x are vectors or dense matrices.
  std::vector<Report> solve(const Window& b, const Window& x);
  std::string view() const;

 private:
  using V = Native<T>;

  /// All that depends on the number of columns, or refers to the operators.
  struct Workspace {
    int columns;
    const Operator<V>* inverse;  ///< M⁻¹ as it is applied, or null.
    std::optional<Projected<V>> projected;
    std::optional<LeftPreconditioned<V>> left_preconditioned;
    Buffer<V> projected_rhs;
    Buffer<V> gradient;
    std::unique_ptr<Iteration<V>> iteration;
  };

  /// The products that the method and the check apply.
  struct Products {
    const Operator<V>* iterated = nullptr;
    const Operator<V>* iterated_adjoint = nullptr;
    const Operator<V>* exact_adjoint = nullptr;  ///< For least squares only, like the norm.
    double norm = 0;
  };

  Backend& backend() const { return matrix_->backend(); }
  void require_idle() const;
  void start_afresh();
  Preconditioner kind() const;
  Ingredients<T> ingredients() const;
  std::shared_ptr<Subspace<V>> subspace_of(const Window& basis, Index rows) const;
  std::pair<Index, Index> versions() const;

  /// Returns the seconds that it took, which are 0 if all was up to date.
  double set_up(int columns);
  void follow_values();
  Products current_products();
  std::unique_ptr<Workspace> make_workspace(int columns) const;
  CheckedSolve<V> checked_solve(Index first_column) const;
  Report report_of(const Verdict& verdict) const;

  // What the user gave.
  SolverOptions options_;
  std::unique_ptr<SystemMatrix<T>> matrix_;
  std::unique_ptr<SystemMatrix<T>> preconditioner_matrix_;
  std::unique_ptr<CallbackOperator<T>> users_preconditioner_;
  std::shared_ptr<Subspace<V>> null_space_;
  std::shared_ptr<Subspace<V>> beyond_range_;
  Hints<V> hints_;
  Watchers watchers_;

  // What follows from it.
  std::optional<Preconditioning<T>> preconditioning_;
  std::optional<std::pair<Index, Index>> versions_;
  Method method_ = Method::cg;
  Products products_;
  std::unique_ptr<Workspace> workspace_;
  bool is_solving_ = false;
};

}  // namespace resolvent::detail
