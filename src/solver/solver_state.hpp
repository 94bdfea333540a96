#pragma once

#include "solver/callback_operator.hpp"
#include "solver/escalation.hpp"
#include "solver/findings.hpp"
#include "solver/preconditioning.hpp"
#include "solver/system_matrix.hpp"
#include "solver/workspace.hpp"

namespace resolvent::detail {

class RaisedFlag {
 public:
  explicit RaisedFlag(bool& flag) : flag_(flag) { flag_ = true; }
  RaisedFlag(const RaisedFlag&) = delete;
  RaisedFlag& operator=(const RaisedFlag&) = delete;
  ~RaisedFlag() { flag_ = false; }

 private:
  bool& flag_;
};

/// Joins a matrix, a preconditioner and a method, and sets them up again as far as a change requires.
/// A setter that throws InputError has changed nothing. All calls are collective, but for the watchers'
/// setters and view().
template <class T>
class SolverState {
 public:
  SolverState(std::unique_ptr<SystemMatrix<T>> matrix, const SolverOptions& options);

  void set_tolerances(std::optional<double> relative, std::optional<double> absolute,
                      std::optional<Index> max_iterations);
  void set_preconditioner(Apply<T> apply);
  void set_preconditioner_matrix(const SparseMatrix<T>& matrix);
  /// With no basis for Aᴴ, a square matrix's is that for A.
  void set_null_space(const Window& basis, const Window* adjoint_basis);
  void set_monitor(Monitor monitor, Residuals residuals);
  void set_heartbeat(Heartbeat heartbeat);
  void set_near_null_space(const Window& vectors);
  void set_coordinates(const Window& coordinates);
  void set_reuse(Reuse reuse);

  /// b and x are vectors or dense matrices.
  std::vector<Report> solve(const Window& b, const Window& x);
  /// They are complex, and T is real.
  std::vector<Report> solve_by_parts(const Window& b, const Window& x);
  void precondition(const Window& r, const Window& z);
  std::string view() const;

 private:
  using V = Native<T>;

  /// The products that the method and the check apply.
  struct Products {
    const Operator<V>* iterated = nullptr;
    const Operator<V>* iterated_adjoint = nullptr;
    const Operator<V>* exact_adjoint = nullptr;  ///< For least squares only, like the norm.
    double norm = 0;
  };

  struct Panel {
    Columns<const V> b;
    Columns<V> x;
    Index first_column;
  };

  Backend& backend() const { return matrix_->backend(); }
  const Communicator& ranks() const { return matrix_->ranks(); }
  void require_idle() const;

  /// Runs a solve. An error leaves each rank's set-up at another stage, so all drop theirs.
  template <class Work>
  auto together(Work work) {
    require_idle();
    const RaisedFlag solving(is_solving_);
    try {
      return ranks().together(work);
    } catch (...) {
      if (!ranks().is_alone()) start_afresh();
      throw;
    }
  }

  /// Runs the part of a setter that may refuse its arguments, and drops the set-up if no rank does.
  void change_settings(const std::function<void()>& check);
  void require_operands(const Window& b, const Window& x) const;
  /// Keeps writers away from the matrices' values.
  std::vector<DeviceAccess<const T>> guard_values() const;
  void start_afresh();
  std::optional<Preconditioner> fixed_preconditioner() const;
  Brief brief() const;
  Ingredients<T> ingredients(Preconditioner kind, std::optional<Method> method) const;
  std::shared_ptr<Subspace<V>> subspace_of(const Window& basis, const RowLayout& layout) const;
  std::pair<Index, Index> versions() const;

  /// Gets ready to run the recipe that `choose` gives, or else the next that can be built. False if there is
  /// none.
  bool set_up(const std::function<std::optional<Recipe>()>& choose, int columns);
  void follow_values();
  void adopt(Recipe recipe);
  void build(int columns);
  Products current_products();
  std::unique_ptr<Workspace<V>> make_workspace(int columns) const;
  bool tests_error() const { return options_.norm_type == NormType::equilibrated; }
  /// Whether M is built from a wide A, and so stands for A Aᴴ.
  bool preconditions_rows() const {
    return matrix_->rows() < matrix_->cols() && !preconditioner_matrix_ && !users_preconditioner_;
  }

  /// Both tolerances are multiplied by the share.
  std::vector<Report> solve_columns(const Window& b, const Window& x, double tolerance_share);
  std::vector<Report> solve_panel(const Panel& panel, int width);
  std::optional<Setback> attempt(const Panel& panel, std::span<Escalation<V>> columns, bool is_first);
  CheckedSolve<V> checked_solve(Index iterations_left, const Watchers& watchers);
  ResidualMeter<V> residual_meter() const;
  MethodFacts<V> method_facts();
  bool factors_may_add_digits() const;
  Report report_of(const Verdict& verdict, Index iterations_left) const;
  Diagnosis diagnosis_of(const Report& report, const Verdict& verdict, const V* b, const V* x, bool is_first);

  // What the user gave.
  SolverOptions options_;
  Preconditioner implied_;  // By the options as they were given.
  std::unique_ptr<SystemMatrix<T>> matrix_;
  std::unique_ptr<SystemMatrix<T>> preconditioner_matrix_;
  std::unique_ptr<CallbackOperator<T>> users_preconditioner_;
  std::shared_ptr<Subspace<V>> null_space_;
  std::shared_ptr<Subspace<V>> beyond_range_;
  Hints<V> hints_;
  Hints<V> no_hints_{matrix_->row_layout()};  // For A Aᴴ, of whose unknowns the user has said nothing.
  Watchers watchers_;

  // What follows from it.
  std::optional<std::pair<Index, Index>> versions_;
  std::optional<Findings<T>> findings_;
  Conditioning<V> conditioning_;
  std::optional<RowWeights> steering_weights_;
  std::optional<Ladder> ladder_;
  std::optional<Recipe> recipe_;
  SolverOptions active_;  // The user's, with the recipe's.
  std::optional<Preconditioning<T>> preconditioning_;
  bool is_built_ = false;  // Whether that and the products are those of the recipe and the values.
  Products products_;
  std::unique_ptr<Workspace<V>> workspace_;
  Buffer<V> guesses_;

  // Of the solve under way.
  bool is_solving_ = false;
  double relative_tolerance_ = 0;
  double absolute_tolerance_ = 0;
  double setup_seconds_ = 0;
};

}  // namespace resolvent::detail
