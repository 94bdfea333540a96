#include "compose/fieldsplit/field_solver.hpp"

#include <fmt/core.h>

#include "compose/fieldsplit/composed_operator.hpp"

namespace resolvent::detail {

template <class T>
void FieldSolver<T>::build(const Problem& problem) {
  node_.reset();
  Branch branch = branch_with_default(parent_.options, prefix_, parent_.demands, problem.by_default);
  if (!named() && problem.scales_commutator) branch.options.others["-pc_lsc_scale_diag"] = "";
  NodeInputs<T> inputs = parent_.for_child(branch, *problem.matrix, hints_);
  inputs.options.block_size = given_.block_size ? given_.block_size : block_size_;
  if (problem.matrix->rows() % inputs.options.block_size.value_or(1) != 0) {
    throw InputError(fmt::format("-{}mat_block_size {} does not divide the field's {} unknowns",
                                 inputs.prefix, *inputs.options.block_size, problem.matrix->rows()));
  }
  inputs.null_spaces = problem.null_spaces;
  inputs.is_singular = problem.may_be_singular || problem.null_spaces.own != nullptr;
  inputs.system = problem.system;
  inputs.schur_complement = problem.schur_complement;
  node_ = make_inner_solver(inputs);
  problem_ = problem;
}

/// Whether the node stayed in place is noted at once, since the parent may ask it for an inverse before the
/// parent's own parent asks.
template <class T>
void FieldSolver<T>::follow_values(const Problem& problem) try {
  const bool is_same = node_ && problem.matrix == problem_.matrix &&
                       problem.by_default == problem_.by_default &&
                       problem.null_spaces.own == problem_.null_spaces.own;
  const bool was_in_place = is_same && node_->updates_in_place();
  is_in_place_ = false;
  const Kept plain = was_in_place ? kept_.front() : Kept{};
  kept_ = {};
  if (!is_same) build(problem);
  node_->follow_values();
  is_in_place_ = was_in_place && node_->updates_in_place();
  if (is_in_place_) kept_.front() = plain;
} catch (const FactorisationError& error) {
  throw FactorisationError(fmt::format("in the matrix of -{}{}, {}", parent_.prefix, prefix_, error.what()),
                           error.cause(), error.column());
}

template <class T>
auto FieldSolver<T>::inverse(Orientation orientation, int columns) -> SharedOperator<V> {
  Kept& kept = kept_.at(static_cast<std::size_t>(orientation));
  if (kept.columns >= columns) return kept.inverse;
  // Room for more columns may move what the other orientation uses.
  if (columns > std::max(kept_.front().columns, kept_.back().columns)) kept_ = {};

  const RowLayout& layout = problem_.matrix->row_layout();
  SharedOperator<V> own = node_->inverse(orientation, columns);
  if (!own) {
    own = composed<V>(layout, {}, [layout](Columns<const V> x, Columns<V> y, StopFlags stopped) {
      copy_columns<V>(backend_of(layout.context()), layout.local_rows(), x, y, stopped);
    });
  }
  // An inner iteration removes the null space itself.
  const NullSpaces<V>& spaces = problem_.null_spaces;
  const Subspace<V>* null_space = orientation == Orientation::plain ? spaces.own : spaces.of_adjoint;
  if (!iterates()) own = projected<V>(layout, own, null_space);
  kept = {own, columns};
  return own;
}

#define RV_INSTANTIATE(T) template class FieldSolver<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
