#pragma once

#include "operator/node.hpp"
#include "solver/watchers.hpp"

namespace resolvent::detail {

/// What the user has given a solver. A setter checks its arguments on all ranks, and has changed nothing if
/// it throws. It calls `before_change` once they have passed.
template <class T>
class SolverInputs {
 public:
  using V = Native<T>;
  using Notice = std::function<void()>;

  SolverInputs(std::unique_ptr<MatrixSource<T>> matrix, const SolverOptions& options);

  void set_tolerances(std::optional<double> relative, std::optional<double> absolute,
                      std::optional<Index> max_iterations);
  void use_initial_guess(bool uses);
  void set_reuse(Reuse reuse);
  void set_discrete_gradient(const SparseMatrix<T>& gradient, const DenseMatrix<T>& coordinates,
                             const Notice& after_change);
  void set_block_sizes(IndexSpan sizes, const Notice& after_change);
  void set_shell(std::string_view prefix, ShellPreconditioner<T> shell, const Notice& before_change);
  void set_preconditioner_matrix(const SparseMatrix<T>& matrix, const Notice& before_change);
  void set_schur_matrix(std::string_view prefix, const SparseMatrix<T>& matrix, const Notice& before_change);
  void set_fields(const std::vector<Field>& fields, const Notice& after_change);
  /// With no basis for Aᴴ, a square matrix's is that for A.
  void set_null_space(const Window& basis, const Window* adjoint_basis, const Notice& before_change);
  void set_hints(void (Hints<V>::*set)(const Window&), const Window& columns, const Notice& after_change);

  const SolverOptions& options() const { return options_; }
  MatrixSource<T>& matrix() const { return *matrix_; }
  /// Null unless the preconditioner is built from another matrix.
  MatrixSource<T>* preconditioner_matrix() const { return preconditioner_matrix_.get(); }
  const Hints<V>& hints() const { return hints_; }
  NullSpaces<V> null_spaces() const { return {null_space_.get(), adjoint_null_space_.get()}; }
  Interruption& interruption() const { return settings_.interruption; }
  const FactorWatch& factor_watch() const { return settings_.factor_watch; }
  const Communicator& ranks() const { return matrix_->ranks(); }
  Backend& backend() const { return matrix_->backend(); }
  bool is_square() const { return matrix_->rows() == matrix_->cols(); }
  bool tests_error() const { return options_.norm_type == NormType::equilibrated; }
  /// Whether M comes from A itself, and not from another matrix or the user's function.
  bool builds_from_own_matrix() const { return !preconditioner_matrix_ && !settings_.shells.contains(""); }

  /// Empty if the automatic choice is free.
  std::optional<Preconditioner> fixed_preconditioner() const;
  /// Whether that is `lu` only because the method does not iterate, so that other complete factors would do.
  bool leaves_factors_open() const;
  /// For the root of a tree. The options are the user's, with a preconditioner and perhaps a method added.
  NodeInputs<T> for_root(SolverOptions options) const;
  /// They change with every write to either matrix's values. Collective.
  std::pair<Index, Index> versions() const;
  /// Refreshes a matrix that is derived from others, and keeps writers away from the values. Collective.
  std::vector<DeviceAccess<const T>> guard_values() const;
  /// Throws unless b and x suit form(A).
  void require_operands(const Window& b, const Window& x, Form form) const;

  Watchers watchers;

 private:
  std::shared_ptr<Subspace<V>> subspace_of(const Window& basis, const RowLayout& layout) const;

  SolverOptions options_;
  std::unique_ptr<MatrixSource<T>> matrix_;
  std::unique_ptr<MatrixSource<T>> preconditioner_matrix_;
  TreeSettings<T> settings_;
  std::shared_ptr<Subspace<V>> null_space_;
  std::shared_ptr<Subspace<V>> adjoint_null_space_;
  Hints<V> hints_;
};

}  // namespace resolvent::detail
