#include "multigrid/multigrid_node.hpp"

#include <fmt/core.h>

#include <numeric>

#include "multigrid/elasticity/rigid_body_modes.hpp"
#include "precondition/pbjacobi.hpp"
#include "sparse/pattern/patterns.hpp"

namespace resolvent::detail {

template <class T>
std::optional<Reuse> MultigridNode<T>::named_reuse() const {
  return inputs_.settings->reuse ? inputs_.settings->reuse : inputs_.options.multigrid.reuse;
}

template <class T>
Reuse MultigridNode<T>::intended_reuse() const {
  return is_whole_ ? named_reuse().value_or(Reuse::refresh) : Reuse::rebuild;
}

template <class T>
bool MultigridNode<T>::updates_in_place() const {
  if (split_) return split_->updates_in_place();
  const Reuse reuse = intended_reuse();
  return is_in_use_ && reuse != Reuse::rebuild &&
         (reuse == Reuse::keep || !coarse_solver_ || coarse_solver_->updates_in_place());
}

/// Only the joined and padded patterns are kept. The cycle has its own copy of the values.
template <class T>
template <class Use>
auto MultigridNode<T>::with_whole_rows(Use use) const {
  const SplitCsr<V>& matrix = *inputs_.matrix->blocks();
  Buffer<V> values = joined_ ? joined_->values(matrix.local, matrix.off_rank) : Buffer<V>();
  Csr<V> rows = joined_ ? Csr<V>{joined_->pattern, values.data()} : matrix.local;
  if (padded_) {
    values = padded_->values(rows);
    rows = {padded_->pattern(), values.data()};
  }
  return use(rows, joined_ ? joined_->plan : *no_ghosts_);
}

template <class T>
int MultigridNode<T>::find_block_size() {
  const Csr<V>& local = inputs_.matrix->blocks()->local;
  const Communicator& ranks = inputs_.matrix->ranks();
  const auto given = inputs_.options.block_size ? inputs_.options.block_size : inputs_.hints->block_size();
  const int block = block_size_for(backend(), ranks, local, given);
  const SolidNodes nodes = block > 1 || given ? SolidNodes{block} : find_solid_nodes(backend(), ranks, local);
  split_axes_ = nodes.are_split ? nodes.axes : 0;
  return nodes.are_split ? 1 : nodes.axes;
}

template <class T>
void MultigridNode<T>::find_whole_pattern(int block) {
  const SplitCsr<V>& matrix = *inputs_.matrix->blocks();
  if (matrix.plan != nullptr) {
    joined_.emplace(matrix, block);
  } else if (!no_ghosts_) {
    no_ghosts_.emplace(Ghosts{inputs_.matrix->column_layout()});
  }
  if (block == 1) return;
  padded_ =
      PaddedBlocks::of(inputs_.matrix->context(), joined_ ? joined_->pattern : Pattern(matrix.local), block);
}

template <class T>
void MultigridNode<T>::follow_values() {
  if (split_) return split_->follow_values();
  last_done_ = intended_reuse();
  if (last_done_ == Reuse::keep) return;
  const Index before = backend().counters().bytes_in_use;
  is_whole_ = false;
  auto cycle = std::move(cycle_);
  if (last_done_ == Reuse::refresh) {
    const Timed timed(backend(), "gamg refresh");
    const auto refresh = [&](const Csr<V>& rows, const HaloPlan& /*plan*/) { return cycle->refresh(rows); };
    if (with_whole_rows(refresh)) cycle_ = std::move(cycle);
    bytes_ += backend().counters().bytes_in_use - before;
  }
  cycle.reset();
  if (!cycle_) rebuild();
  if (!cycle_) return split_off_constraints();
  if (!coarse_branches_.empty()) follow_coarsest();
  is_whole_ = true;
}

template <class T>
void MultigridNode<T>::rebuild() {
  const Timed timed(backend(), "gamg build");
  last_done_ = Reuse::rebuild;
  is_in_use_ = false;
  coarse_solver_.reset();
  const bool hands_over = !coarse_branches_.empty();
  MultigridOptions options = inputs_.options.multigrid;
  options.reuse = named_reuse();
  if (inputs_.demands.linear || hands_over) options.precision = options.precision.value_or(Precision::full);

  const SplitCsr<V>& matrix = *inputs_.matrix->blocks();
  const Communicator& ranks = inputs_.matrix->ranks();
  const Unknowns<V> unknowns{find_block_size(), inputs_.hints->near_null_space(), !hands_over};
  const auto off_rank = static_cast<double>(ranks.total(matrix.off_rank.entries));
  off_rank_share_ =
      off_rank / std::max(off_rank + static_cast<double>(ranks.total(matrix.local.entries)), 1.0);
  joined_.reset();
  padded_.reset();
  const Index before = backend().counters().bytes_in_use;
  find_whole_pattern(unknowns.block);
  cycle_ = with_whole_rows([&](const Csr<V>& rows, const HaloPlan& plan) {
    const auto modes = unknowns.near_null_space.count == 0
                           ? find_rigid_body_modes<V>(rows, plan, unknowns.block, inputs_.matrix->exact())
                           : std::nullopt;
    search_steps_ = modes ? modes->steps : 0;
    return make_scaled_cycle(rows, plan, modes ? Unknowns<V>{unknowns.block, modes->view()} : unknowns,
                             options, hands_over);
  });
  bytes_ = backend().counters().bytes_in_use - before;
}

template <class T>
void MultigridNode<T>::split_off_constraints() {
  joined_.reset();
  padded_.reset();
  auto of_solid = std::make_shared<SolverOptions>();
  of_solid->preconditioner = Preconditioner::gamg;
  of_solid->multigrid = inputs_.options.multigrid;
  of_solid->block_size = inputs_.options.block_size;
  NodeInputs<T> inputs = inputs_;
  inputs.options.preconditioner = Preconditioner::fieldsplit;
  inputs.options.multigrid = {};
  inputs.options.block_size.reset();
  inputs.options.others = {{"-pc_fieldsplit_detect_saddle_point", ""}};
  inputs.options.nested = {{"fieldsplit_0_", std::move(of_solid)}};
  split_ = make_preconditioner(inputs);
  split_->follow_values();
}

/// The coarsest level lies on one rank, unless coarsening stalled. Each rank then solves with its own block.
template <class T>
void MultigridNode<T>::follow_coarsest() {
  const Context context = inputs_.matrix->context().local();
  const auto [rows, block, near_null_space] = cycle_->handed_over();
  const auto copy_of = [&]<class Entry>(Array<Entry> array, const void* entries) {
    backend().copy(array.device_overwrite().data(), entries, {array.size() * Index{sizeof(Entry)}},
                   Direction::on_device);
    return array;
  };
  if (coarse_solver_) {
    copy_of(Array<T>(shared(coarsest_rows_->values())), rows.values);
    coarsest_block_->refresh();
  } else {
    Vector<T> values(context, rows.entries);
    copy_of(Array<T>(shared(values)), rows.values);
    coarsest_rows_ = handle_on(std::make_shared<SparseStorage<T>>(
        rows.cols, copy_of(Array<Index>(context, rows.rows + 1), rows.offsets),
        copy_of(Array<LocalIndex>(context, rows.entries), rows.columns), std::move(values)));
    std::vector<Index> own(rows.rows);
    std::iota(own.begin(), own.end(), 0);
    const IndexList list(context, own);
    coarsest_block_.emplace(submatrix(*coarsest_rows_, list, list));
    Branch branch = coarse_branches_.front();
    branch.options.block_size = branch.options.block_size.value_or(block);
    Hints<V> hints(RowLayout::even(context, rows.rows));
    hints.copy_near_null_space(near_null_space);
    coarse_solver_.emplace(
        inputs_, branch, storage_of<T>(*coarsest_block_), std::move(hints),
        typename LocalSolver<T>::Placement{[](int /*rank*/) { return "on the coarsest level, "; },
                                           [](Index row) { return row; }});
  }
  coarse_solver_->follow_values();
}

template <class T>
auto MultigridNode<T>::inverse(Orientation orientation, int columns) -> SharedOperator<V> {
  if (split_) return split_->inverse(orientation, columns);
  const Counters& counters = backend().counters();
  SharedOperator<V> coarse;
  try {
    if (coarse_solver_) coarse = coarse_solver_->inverse(orientation, columns);
  } catch (const FactorisationError&) {
    is_whole_ = false;
    throw;
  }
  const Index before = counters.bytes_in_use;
  SharedOperator<V> cycle = cycle_->inverse({orientation, std::move(coarse)}, columns);
  bytes_ += counters.bytes_in_use - before;
  is_in_use_ = true;
  return cycle;
}

template <class T>
std::string MultigridNode<T>::remark() const {
  if (split_) return split_->remark();
  constexpr double share_that_hurts = 0.25;
  std::string others = coarse_solver_ ? coarse_solver_->remark() : "";
  if (split_axes_ > 0) {
    others = joined_remarks(
        fmt::format("two ranks share a node of what looks like a solid, which costs multigrid iterations; "
                    "give each rank a multiple of {} rows",
                    split_axes_),
        others);
  }
  if (off_rank_share_ < share_that_hurts) return others;
  return joined_remarks(
      fmt::format("{:.0f}% of the entries couple different ranks, which costs multigrid time and "
                  "memory; number the unknowns so that each rank's lie together",
                  100 * off_rank_share_),
      others);
}

template <class T>
std::string MultigridNode<T>::describe() const {
  if (split_) return "the constraints are split off\n" + split_->describe();
  if (!cycle_) return {};
  const std::string modes =
      search_steps_ > 0 ? fmt::format("rigid-body modes found from the matrix, in {} steps\n", search_steps_)
                        : "";
  return fmt::format("{}{}memory {:.1f} MB; {} for the latest values\n{}", cycle_->describe(), modes,
                     static_cast<double>(bytes_) / 1e6,
                     last_done_ == Reuse::keep      ? "kept"
                     : last_done_ == Reuse::refresh ? "refreshed"
                                                    : "built",
                     coarse_solver_ ? coarse_solver_->describe() : "");
}

#define RV_INSTANTIATE(T) template class MultigridNode<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
