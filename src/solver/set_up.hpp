#pragma once

#include "solver/automatic/planner.hpp"
#include "solver/oriented_system.hpp"

namespace resolvent::detail {

/// All that a solver derives from its inputs, which must outlive it: the candidate that it runs, that one's
/// tree of preconditioners, and the systems with A and Aᴴ that share them. It sets them up again as far as a
/// change of values requires. Whatever does work is collective.
template <class T>
class SetUp {
 public:
  using Choose = std::function<std::optional<Candidate>()>;

  explicit SetUp(const SolverInputs<T>& inputs);

  /// Gets ready to run the candidate that `choose` gives, or else the next that can be built. False if there
  /// is none. A workspace, with its graphs, survives only if every operator that it refers to does.
  bool prepare(Orientation orientation, int columns, const Choose& choose);
  /// For the first candidate of a panel, when so many columns are left to solve.
  void prepare_first(Orientation orientation, int panel, Index columns);
  /// Runs one of those two, and returns false if the heartbeat stopped a factorisation.
  bool unless_interrupted(const std::function<void()>& prepare);
  /// For the preconditioner alone.
  void prepare_preconditioner(Orientation orientation, int columns);
  /// Before a solve: looks for changes that no version shows, in an operator or in the user's memory.
  void look_for_changes(Orientation orientation);
  void follow_limit(Index old_limit);

  const SolverInputs<T>& inputs() const { return inputs_; }
  Planner& planner() { return planner_; }
  /// Of the decoupled matrix, if there is one.
  MatrixSurvey<T>& survey() { return decoupled_ ? *decoupled_survey_ : *survey_; }
  /// That of the last prepare(), even if it was interrupted. Empty before the first choice.
  const std::optional<Candidate>& last_candidate() const { return candidate_; }
  /// These three are of the last prepare(), and need a workspace in its system.
  const Candidate& candidate() const { return *candidate_; }
  const PreconditionerTree<T>& tree() const { return *tree_; }
  OrientedSystem<T>& system() { return orientation_ == Orientation::plain ? plain_ : adjoint_; }
  const OrientedSystem<T>& system() const { return orientation_ == Orientation::plain ? plain_ : adjoint_; }

  double seconds = 0;  ///< Each prepare() adds its time.

 private:
  void drop_workspaces();
  void drop_tree();
  void follow_values();
  void decouple_dirichlet_rows();
  void drop_tree_of_decoupled();
  const DecoupledMatrix<T>* decoupled_for_candidate() const;
  void forget_products();
  NodeInputs<T> root_inputs() const;
  void adopt(Candidate candidate);
  void build(int columns);
  bool build_if_admitted(int columns);

  const SolverInputs<T>& inputs_;
  Planner planner_;
  std::optional<std::pair<Index, Index>> versions_;
  std::optional<MatrixSurvey<T>> survey_;
  std::optional<DecoupledMatrix<T>> decoupled_;  // Only where it looks definite, and A is not Hermitian.
  std::optional<MatrixSurvey<T>> decoupled_survey_;
  bool has_decoupled_ = false;  // For any values so far.
  std::optional<Candidate> candidate_;
  SolverOptions active_;  // The user's, with the candidate's.
  std::optional<PreconditionerTree<T>> tree_;
  bool tree_is_current_ = false;

  Orientation orientation_ = Orientation::plain;
  OrientedSystem<T> plain_{inputs_, Orientation::plain};
  OrientedSystem<T> adjoint_{inputs_, Orientation::adjoint};
};

/// The text of Solver::view(). The set-up may be null.
template <class T>
std::string view_of(const SolverInputs<T>& inputs, const SetUp<T>* set_up);

}  // namespace resolvent::detail
