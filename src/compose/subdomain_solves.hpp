#pragma once

#include "compose/subdomain.hpp"
#include "operator/local_solver.hpp"

namespace resolvent::detail {

/// How a matrix is divided among the ranks.
struct Decomposition {
  Index overlap = 0;
  SchwarzType type = SchwarzType::basic;
  bool is_gathered = false;  ///< The first rank has all of it.
};

/// A solver for one rank, put to work on each rank's subdomain.
template <class T>
class SubdomainSolves : public PreconditionerNode<T> {
 public:
  using V = Native<T>;

  /// A branch with no prefix is the node's own kind, which has no distributed form.
  SubdomainSolves(const NodeInputs<T>& inputs, Decomposition decomposition, Branch branch)
      : inputs_(inputs), decomposition_(decomposition), branch_(std::move(branch)) {}

  void follow_values() override;
  bool updates_in_place() const override { return solver_ && solver_->updates_in_place(); }
  SharedOperator<V> inverse(Orientation orientation, int columns) override;
  std::string remark() const override;
  std::string describe() const override;

 private:
  const HaloPlan& plan() const { return subdomain_ ? subdomain_->plan() : *no_ghosts_; }
  void divide();

  NodeInputs<T> inputs_;
  Decomposition decomposition_;
  Branch branch_;
  std::optional<Subdomain<T>> subdomain_;
  std::optional<HaloPlan> no_ghosts_;  // In its place, on one rank.
  std::optional<LocalSolver<T>> solver_;
};

inline constexpr std::array subdomain_prefixes{Option{"-sub_", "",
                                                      "the solver for each subdomain (preonly, with ilu; or "
                                                      "icc if the method needs a Hermitian preconditioner)"}};

std::vector<Branch> subdomain_branch(const SolverOptions& options, Demands demands);

}  // namespace resolvent::detail
