#include "multigrid/coarsening/across_ranks.hpp"

#include <algorithm>
#include <numeric>

#include "core/algorithms.hpp"
#include "multigrid/coarsening/prolongation.hpp"

namespace resolvent::detail {

namespace {

template <class V>
struct GlobalEntry {
  Index row;
  Index column;
  V value;
};

/// Sends the rows of a rank's own adjoint that belong to its ghosts, and returns what others send, by rows.
template <class V>
std::vector<GlobalEntry<V>> trade_ghost_rows(const Csr<V>& flipped, Index first_column, const Ghosts& rows) {
  Backend& backend = backend_of(rows.layout.context());
  const Communicator& ranks = ranks_of(rows.layout.context());
  const std::vector<Index> offsets = downloaded(backend, flipped.offsets + rows.own(), rows.count() + 1);
  const Index first = offsets.front();
  const std::vector<LocalIndex> columns =
      downloaded(backend, flipped.columns + first, flipped.entries - first);
  const std::vector<V> values = downloaded(backend, flipped.values + first, flipped.entries - first);

  std::vector<std::vector<GlobalEntry<V>>> lists(ranks.size());
  for (Index ghost = 0; ghost < rows.count(); ++ghost) {
    const Index row = rows.indices[ghost];
    auto& list = lists[rows.layout.owner(row)];
    for (Index k = offsets[ghost] - first; k < offsets[ghost + 1] - first; ++k)
      list.push_back({row, first_column + columns[k], values[k]});
  }
  std::vector<GlobalEntry<V>> entries;
  for (const auto& list : ranks.all_to_all(std::move(lists)))
    entries.insert(entries.end(), list.begin(), list.end());
  std::ranges::stable_sort(entries, {}, &GlobalEntry<V>::row);
  return entries;
}

/// It fills in the ghosts.
template <class V>
OwnedCsr<V> off_rank_block(const std::vector<GlobalEntry<V>>& entries, const RowLayout& rows,
                           Ghosts& ghosts) {
  Backend& backend = backend_of(rows.context());
  std::vector<Index> offsets(rows.local_rows() + 1);
  std::vector<Index> global_columns;
  std::vector<V> values;
  for (const auto& [row, column, value] : entries) {
    ++offsets[row - rows.first_row() + 1];
    global_columns.push_back(column);
    values.push_back(value);
  }
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  add_ghosts(ghosts, global_columns, 1);
  std::vector<LocalIndex> columns = local_indices(ghosts, global_columns);
  for (LocalIndex& column : columns) column -= static_cast<LocalIndex>(ghosts.own());
  return {ghosts.count(), uploaded(backend, offsets), uploaded(backend, columns), uploaded(backend, values)};
}

}  // namespace

template <class V>
OwnedRows<V> adjoint(const Csr<V>& matrix, const RowLayout& rows, const Ghosts& columns, int block,
                     BlockShape expected) {
  Backend& backend = backend_of(rows.context());
  OwnedCsr<V> flipped = adjoint(backend, matrix, expected);
  Ghosts ghosts{rows};
  if (!ranks_of(rows.context()).any(columns.count() > 0)) return {std::move(flipped), HaloPlan(ghosts)};

  const OwnedCsr<V> off_rank =
      off_rank_block(trade_ghost_rows(flipped.view(), rows.first_row(), columns), columns.layout, ghosts);
  Csr<V> local = flipped.view();
  local.rows = columns.own();
  local.entries = read_back(backend, local.offsets + local.rows);
  JoinedRows joined(local, off_rank.view(), ghosts, block);
  Buffer<V> values = joined.values(local, off_rank.view());
  return {{joined.pattern.cols, std::move(joined.offsets), std::move(joined.columns), std::move(values)},
          std::move(joined.plan)};
}

int ranks_with_rows(const RowLayout& layout) {
  int count = 0;
  for (int rank = 0; rank < layout.context().ranks(); ++rank)
    count += layout.first_row_of(rank + 1) > layout.first_row_of(rank) ? 1 : 0;
  return count;
}

/// The groups have four times the least, so that the next level need not be gathered at once.
std::optional<RowLayout> on_fewer_ranks(const RowLayout& layout, Index least_rows_per_rank,
                                        Index rows_for_one) {
  const Index rows = layout.rows();
  const int owners = ranks_with_rows(layout);
  if (owners <= 1 || (rows > rows_for_one && rows / owners >= least_rows_per_rank)) return std::nullopt;
  const Index groups = rows <= rows_for_one ? 1 : std::max<Index>(rows / least_rows_per_rank / 4, 1);
  const auto group_of = [&](int rank) { return layout.first_row_of(rank) / ceil_div(rows, groups); };

  const Context& context = layout.context();
  const int own = context.rank();
  const bool leads =
      layout.local_rows() > 0 &&
      (layout.first_row() == 0 || group_of(layout.owner(layout.first_row() - 1)) != group_of(own));
  int end = own;
  while (leads && end < context.ranks() && group_of(end) == group_of(own)) ++end;
  return RowLayout::from_local_rows(context, layout.first_row_of(end) - layout.first_row());
}

/// A rank's rows begin with those that it has in both layouts, if any. So row i has column i.
template <class V>
OwnedRows<V> identity_between(const RowLayout& rows, const RowLayout& columns) {
  Backend& backend = backend_of(rows.context());
  const Index count = rows.local_rows();
  Ghosts ghosts{columns};
  for (Index row = columns.local_rows(); row < count; ++row) ghosts.indices.push_back(rows.first_row() + row);
  std::vector<Index> offsets(count + 1);
  std::iota(offsets.begin(), offsets.end(), 0);
  const std::vector<LocalIndex> indices(offsets.begin(), offsets.end() - 1);
  return {{ghosts.own() + ghosts.count(), uploaded(backend, offsets), uploaded(backend, indices),
           uploaded(backend, std::vector<V>(count, V{1}))},
          HaloPlan(ghosts)};
}

#define RV_INSTANTIATE(V)                                                                         \
  template OwnedRows<V> adjoint(const Csr<V>&, const RowLayout&, const Ghosts&, int, BlockShape); \
  template OwnedRows<V> identity_between(const RowLayout&, const RowLayout&);
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
