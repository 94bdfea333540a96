#pragma once

#include "krylov/workspace.hpp"
#include "solver/automatic/matrix_survey.hpp"
#include "solver/check/checked_solve.hpp"
#include "solver/dirichlet/decoupled_matrix.hpp"
#include "solver/inputs.hpp"
#include "solver/preconditioner_tree.hpp"

namespace resolvent::detail {

/// What solves with A, or those with Aᴴ, have for themselves: the conditioning, the products and the
/// workspace. Whatever does work is collective.
template <class T>
class OrientedSystem {
 public:
  using V = Native<T>;

  OrientedSystem(const SolverInputs<T>& inputs, Orientation orientation)
      : inputs_(inputs), orientation_(orientation) {}

  /// Before the matrix takes up new values.
  void outdate();
  bool is_current() const { return matrix_ != nullptr; }
  /// Whether an operator, which has no version, has changed since follow_values().
  bool has_changed_unseen() const;
  /// After the matrix has. The survey must outlive its use.
  void follow_values(MatrixSurvey<T>& survey);

  /// Makes the workspace, unless the one that it has is good. The tree must be current. With a decoupled
  /// matrix, which the tree must be built from, the method runs on that.
  void build(const SolverOptions& options, PreconditionerTree<T>& tree, const DecoupledMatrix<T>* decoupled,
             int columns);
  bool is_built(int columns) const { return has_products_ && workspace_ && workspace_->columns() == columns; }
  void drop_workspace();
  void forget_method();

  const MatrixSource<T>& matrix() const { return *matrix_; }
  NullSpaces<V> null_spaces() const {
    return orientation_ == Orientation::plain ? inputs_.null_spaces() : inputs_.null_spaces().swapped();
  }
  /// What lies beyond the range, from the null space that the preconditioner found; or null.
  const Subspace<V>* detected_left_null_space() const { return detected_.get(); }
  /// Null before build().
  const Workspace<V>* workspace() const { return workspace_.get(); }
  /// On this system. It needs a workspace.
  Iteration<V>& iteration() const { return lifted_ ? *lifted_ : workspace_->iteration(); }
  ResidualMeter<V> residual_meter() const;
  /// For least squares; else 0.
  double matrix_norm() const { return products_.norm; }

  Conditioning<V> conditioning;

 private:
  /// Those that the method and the check apply.
  struct Products {
    const Operator<V>* iterated = nullptr;
    const Operator<V>* iterated_adjoint = nullptr;
    const RedBlackSystem<V>* reduction = nullptr;
    const Operator<V>* exact_adjoint = nullptr;  ///< For least squares only, like the norm.
    double norm = 0;
  };

  bool may_reduce(const SolverOptions& options) const;
  bool preconditions_rows() const;
  void follow_detected_null_space(const PreconditionerTree<T>& tree);
  Products current_products(const SolverOptions& options, PreconditionerTree<T>& tree,
                            MatrixSource<T>& iterated) const;

  const SolverInputs<T>& inputs_;
  Orientation orientation_;
  MatrixSource<T>* matrix_ = nullptr;
  MatrixSurvey<T>* survey_ = nullptr;
  std::unique_ptr<Subspace<V>> detected_;
  std::optional<RowWeights> steering_weights_;
  bool has_products_ = false;  // For the method and the current values.
  Products products_;
  std::unique_ptr<Workspace<V>> workspace_;
  std::unique_ptr<Iteration<V>> lifted_;  // Around the workspace's iteration, or null.
};

}  // namespace resolvent::detail
