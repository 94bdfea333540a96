// The least-squares commutator (Elman, Howle, Shadid, Shuttleworth and Tuminaro, 2006), for the Schur
// complement S = −A₁₀ A₀₀⁻¹ A₀₁ of a flow with convection:
//   S⁻¹ ≈ −L⁻¹ A₁₀ Q⁻¹ A₀₀ Q⁻¹ A₀₁ L⁻¹,  where L = −A₁₀ Q⁻¹ A₀₁ and Q is diagonal.

#include <fmt/core.h>

#include "compose/fieldsplit/assembled_complement.hpp"
#include "compose/fieldsplit/composed_operator.hpp"
#include "compose/fieldsplit/schur_complement.hpp"
#include "precondition/jacobi.hpp"

namespace resolvent::detail {

namespace {

constexpr std::array lsc_options{
    Option{"-pc_lsc_scale_diag", "", "scale the commutator by the diagonal of the first block"}};
constexpr std::array lsc_prefixes{Option{"-lsc_", "", "the solver for A10 A01 (preonly with gamg)"}};

template <class T>
class Commutator final : public PreconditionerNode<T> {
 public:
  using V = Native<T>;

  explicit Commutator(const NodeInputs<T>& inputs)
      : inputs_(inputs),
        blocks_(blocks_from(inputs)),
        is_scaled_(lsc_options.front().is_given(inputs.options)),
        laplacian_(blocks_, {.divides_by_diagonal = is_scaled_, .adds_last_block = false}),
        solver_(inputs_, "lsc_", *inputs.hints, inputs.options.block_size),
        scaling_(inputs.matrix->backend(), blocks_.field(0).list.size()) {}

  void follow_values() override {
    if (is_scaled_) scaling_.set_diagonal(blocks_(0, 0).diagonal());
    solver_.follow_values({&laplacian_.follow_values(), Preconditioner::gamg, inputs_.null_spaces});
  }
  bool updates_in_place() const override { return solver_.updates_in_place(); }

  SharedOperator<V> inverse(Orientation orientation, int columns) override {
    Backend& backend = inputs_.matrix->backend();
    const SharedOperator<V> solve = solver_.inverse(orientation, columns);
    const SharedOperator<V> up = blocks_.product(orientation, 0, 1, columns);
    const SharedOperator<V> across = blocks_.product(orientation, 0, 0, columns);
    const SharedOperator<V> down = blocks_.product(orientation, 1, 0, columns);
    const SharedOperator<V> scaling = scaling_in(orientation);
    const Index rows = solve->rows();
    const WorkColumns<V> before(backend, up->rows(), columns);
    const WorkColumns<V> after(backend, up->rows(), columns);
    const WorkColumns<V> middle(backend, rows, columns);
    solver_.note_use();
    return composed<V>(inputs_.matrix->row_layout(), {solve, up, across, down, solve},
                       [=, &backend](Columns<const V> x, Columns<V> y, StopFlags stopped) {
                         const auto rescale = [&](Columns<V> v, RealOf<V> sign) {
                           launch_on_columns(backend, v.count,
                                             LoadField<V>{.rows = up->rows(),
                                                          .x = v,
                                                          .out = v,
                                                          .stopped = stopped,
                                                          .divisors = scaling ? scaling->divisors() : nullptr,
                                                          .scale = sign});
                         };
                         solve->apply(x, y, stopped);
                         up->apply(y, before.first(y.count), stopped);
                         rescale(before.first(y.count), -1);
                         across->apply(before.first(y.count), after.first(y.count), stopped);
                         if (scaling) rescale(after.first(y.count), 1);
                         down->apply(after.first(y.count), middle.first(y.count), stopped);
                         solve->apply(middle.first(y.count), y, stopped);
                       });
  }

  std::string remark() const override { return solver_.remark(); }
  std::string describe() const override {
    return (is_scaled_ ? "scaled by the diagonal\n" : "") + solver_.view();
  }

 private:
  static FieldBlocks<T>& blocks_from(const NodeInputs<T>& inputs) {
    if (inputs.schur_complement == nullptr) {
      throw InputError(
          fmt::format("-{}pc_type lsc is for a Schur complement: name it for the second field of "
                      "-pc_fieldsplit_type schur",
                      inputs.prefix));
    }
    return inputs.schur_complement->field_blocks();
  }

  SharedOperator<V> scaling_in(Orientation orientation) const {
    if (!is_scaled_) return nullptr;
    if (orientation == Orientation::plain) return borrowed<V>(scaling_);
    const auto adjoint = std::make_shared<Jacobi<V>>(scaling_.backend(), scaling_.rows());
    adjoint->set_conjugate_of(scaling_);
    return adjoint;
  }

  NodeInputs<T> inputs_;
  FieldBlocks<T>& blocks_;
  bool is_scaled_;
  AssembledComplement<T> laplacian_;
  FieldSolver<T> solver_;
  Jacobi<V> scaling_;
};

std::vector<Branch> lsc_branch(const SolverOptions& options, Demands demands) {
  return {branch_with_default(options, "lsc_", demands, Preconditioner::gamg)};
}

}  // namespace

const PreconditionerType lsc_type{.name = "lsc",
                                  .options = lsc_options,
                                  .prefixes = lsc_prefixes,
                                  .is_implied = true,
                                  .branches = lsc_branch,
                                  .needs = Needs::products,
                                  .make = makers_of<Commutator>};

}  // namespace resolvent::detail
