#include "compose/subdomain.hpp"

#include <numeric>

namespace resolvent::detail {

namespace {

/// On the first rank, all rows that are not its own.
Ghosts everything_else(const RowLayout& layout) {
  Ghosts ghosts{layout};
  if (layout.context().rank() > 0) return ghosts;
  ghosts.indices.resize(layout.rows() - layout.local_rows());
  std::iota(ghosts.indices.begin(), ghosts.indices.end(), layout.local_rows());
  return ghosts;
}

std::vector<Index> first_indices(Index count) {
  std::vector<Index> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

template <class T>
JoinedRows joined_rows_of(const SplitMatrix<T>& matrix) {
  return {matrix.local()->pattern(), matrix.off_rank()->pattern(), matrix.plan().ghosts(), 1};
}

}  // namespace

template <class T>
Subdomain<T> Subdomain<T>::overlapping(const SplitMatrix<T>& whole, Index overlap) {
  if (overlap == 0) {
    Subdomain block(whole, HaloPlan({whole.column_layout()}));
    block.matrix_ = whole.local();
    return block;
  }
  JoinedRows joined = joined_rows_of(whole);
  Ghosts reached = joined.plan.ghosts();
  for (Index step = 1; step < overlap; ++step)
    reached = Ghosts(GhostRows(joined.pattern, reached, HaloPlan(reached), 1).columns());
  Subdomain subdomain(whole, HaloPlan(std::move(reached)));
  subdomain.select(std::move(joined), subdomain.plan_, false);
  return subdomain;
}

template <class T>
Subdomain<T> Subdomain<T>::gathered(const SplitMatrix<T>& whole) {
  require_shape(whole.row_layout().rows(), whole.column_layout().rows());
  Subdomain subdomain(whole, HaloPlan(everything_else(whole.column_layout())));
  subdomain.select(joined_rows_of(whole), HaloPlan(everything_else(whole.row_layout())),
                   whole.context().rank() > 0);

  return subdomain;
}

template <class T>
void Subdomain<T>::select(JoinedRows joined, const HaloPlan& rows, bool is_empty) {
  const Context context = whole_.context().local();
  GhostRows with_ghosts(joined.pattern, joined.plan.ghosts(), rows, 1);
  Ghosts columns = with_ghosts.columns();
  add_ghosts(columns, plan_.ghosts().indices, 1);  // A column may have no entries.
  Pattern pattern = with_ghosts.pattern();
  pattern.cols = columns.own() + columns.count();

  std::vector<Index> kept_columns = first_indices(is_empty ? 0 : columns.own());
  for (const LocalIndex column : local_indices(columns, plan_.ghosts().indices))
    kept_columns.push_back(column);
  MappedPattern selection = merged_selection("a subdomain", context, pattern,
                                             IndexList(context, first_indices(is_empty ? 0 : pattern.rows)),
                                             IndexList(context, kept_columns));
  matrix_ = matrix_on<T>(selection);
  copying_.emplace(Copying{std::move(joined), std::move(with_ghosts), std::move(selection)});
}

template <class T>
void Subdomain<T>::follow_values() {
  if (!copying_) return;
  const auto& [joined, rows, selection] = *copying_;
  const auto [local, off_rank, plan] = whole_.blocks();
  const Buffer<Native<T>> own = joined.values(local, off_rank);
  const Extended<Native<T>> all = rows.values(own.data());
  auto* values = reinterpret_cast<T*>(const_cast<Native<T>*>(all.data));
  gather_values(selection,
                Vector<T>::wrap(matrix_->context(), values, rows.pattern().entries, Memory::device),
                shared(matrix_->values()));
}

#define RV_INSTANTIATE(T) template class Subdomain<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
