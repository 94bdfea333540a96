#include <array>

#include "operator/node.hpp"

namespace resolvent::detail {

namespace {

/// M⁻¹ is another solver for the same matrix.
template <class T>
class NestedSolver final : public PreconditionerNode<T> {
 public:
  explicit NestedSolver(const NodeInputs<T>& inputs)
      : solver_(make_inner_solver(inputs.for_child(inputs.branches().front()))) {}

  void follow_values() override { solver_->follow_values(); }
  bool updates_in_place() const override { return solver_->updates_in_place(); }
  SharedOperator<Native<T>> inverse(Orientation orientation, int columns) override {
    return solver_->inverse(orientation, columns);
  }
  std::string remark() const override { return solver_->remark(); }
  std::string describe() const override { return solver_->view(); }

 private:
  OwnedNode<T> solver_;
};

constexpr std::array ksp_prefixes{
    Option{"-ksp_", "",
           "the inner solver, as in -ksp_ksp_type and -ksp_pc_type (gmres with ilu; cg with icc if the outer "
           "method needs a Hermitian preconditioner)"}};

/// The default method is flexible where its own preconditioner varies.
std::vector<Branch> inner_branch(const SolverOptions& options, Demands demands) {
  SolverOptions inner = child_of(options, "ksp_");
  if (!inner.method) {
    const Branch trial = solver_branch("ksp_", inner, demands);
    const PreconditionerProperties below = properties_of(trial.options, demands);
    const bool takes_cg =
        demands.hermitian && below.keeps_symmetry && inner.gmres_restart == SolverOptions{}.gmres_restart;
    inner.method = takes_cg ? (below.varies ? Method::fcg : Method::cg)
                   : (below.varies || below.rounds) && inner.side == Side::right ? Method::fgmres
                                                                                 : Method::gmres;
  }
  return {solver_branch("ksp_", inner, demands)};
}

}  // namespace

const PreconditionerType ksp_type{.name = "ksp",
                                  .prefixes = ksp_prefixes,
                                  .branches = inner_branch,

                                  .needs = Needs::products,
                                  .make = makers_of<NestedSolver>};

}  // namespace resolvent::detail
