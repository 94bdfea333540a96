#include "sparse/derived/derived_blocks.hpp"

#include <numeric>

#include "dense/panel.hpp"
#include "sparse/derived/matrix_product.hpp"
#include "sparse/split/block_selection.hpp"
#include "sparse/split/ghost_rows.hpp"
#include "sparse/split/global_triplets.hpp"
#include "sparse/split/listed_indices.hpp"
#include "sparse/split/split_triplets.hpp"

namespace resolvent::detail {

namespace {

/// A rank's rows of a distributed matrix in joined form, followed by copies of other ranks' rows.
template <class T>
class FetchedRows {
 public:
  using V = Native<T>;

  /// The off-rank block's columns are the ghosts. `rows` says which rows to copy.
  FetchedRows(SharedStorage<T> local, SharedStorage<T> off_rank, const Ghosts& ghosts, const HaloPlan& rows)
      : local_(std::move(local)),
        off_rank_(std::move(off_rank)),
        joined_(local_->pattern(), off_rank_->pattern(), ghosts, 1),
        rows_(joined_.pattern, joined_.plan.ghosts(), rows, 1) {}

  const Pattern& pattern() const { return rows_.pattern(); }
  const Ghosts& columns() const { return rows_.columns(); }

  /// The current values, in a copy.
  Buffer<V> values() const {
    Buffer<V> own =
        joined_.values(local_->csr(local_->read_values()), off_rank_->csr(off_rank_->read_values()));
    Extended<V> all = rows_.values(own.data());
    return all.copy.size() > 0 ? std::move(all.copy) : std::move(own);
  }

 private:
  SharedStorage<T> local_;
  SharedStorage<T> off_rank_;
  JoinedRows joined_;
  GhostRows rows_;
};

/// The blocks that a selection takes from joined rows, whose current values `source` gives.
template <class T>
DerivedBlocks<T> derive_selected(BlockSelection selection, std::function<Buffer<Native<T>>()> source) {
  const auto map = std::make_shared<const BlockSelection>(std::move(selection));
  Blocks<T> result{map->rows, map->plan->ghosts().layout, matrix_on<T>(map->local),
                   matrix_on<T>(map->off_rank), map->plan};
  auto refresh = [map, source = std::move(source), local = window_of(result.local->values()),
                  off_rank = window_of(result.off_rank->values())] {
    const Buffer<Native<T>> values = source();
    gather_from_device(map->local, values.data(), showing<Vector<T>>(local));
    gather_from_device(map->off_rank, values.data(), showing<Vector<T>>(off_rank));
  };
  refresh();
  return {std::move(result), std::move(refresh)};
}

std::vector<Index> indices_below(Index count) {
  std::vector<Index> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

std::vector<Index> wide_local_indices(const Ghosts& ghosts, const std::vector<Index>& indices) {
  const std::vector<LocalIndex> numbers = local_indices(ghosts, indices);
  return {numbers.begin(), numbers.end()};
}

}  // namespace

/// The local block of a transpose is the transpose of the local block, so only off-rank entries travel.
template <class T>
DerivedBlocks<T> derive_transpose(const Blocks<T>& a, Form form) {
  const Derived<T> local = derive_form(*a.local, form);
  if (!a.off_rank) return {{a.cols, a.rows, local.matrix}, local.refresh};

  GlobalPositions entries;
  entries.append(a, BlockKind::off_rank);
  const auto map = std::make_shared<const SplitTriplets>(
      analyse_triplets(a.cols, a.rows, entries.columns, entries.rows, Memory::host));
  const SharedStorage<T> off_rank = matrix_on<T>(map->off_rank);
  const auto exchange = [map, form, source = window_of(a.off_rank->values()),
                         target = window_of(off_rank->values())] {
    const auto own = showing<Vector<T>>(source).device_read();
    const auto all = extended(map->value_plan, reinterpret_cast<const Native<T>*>(own.data()));
    gather_from_device(map->off_rank, all.data, showing<Vector<T>>(target));
    if (conjugates<T>(form)) showing<Vector<T>>(target).conjugate();
  };
  exchange();
  return {{a.cols, a.rows, local.matrix, off_rank, map->column_plan}, in_sequence({local.refresh, exchange})};
}

template <class T>
DerivedBlocks<T> derive_sum(T alpha, const Blocks<T>& a, T beta, const Blocks<T>& b) {
  const Derived<T> local = derive_sum(alpha, *a.local, beta, *b.local);
  if (!a.off_rank) return {{a.rows, a.cols, local.matrix}, local.refresh};

  const std::vector<Index> ghosts = ascending_union(a.ghosts(), b.ghosts());
  const Derived<T> off_rank = derive_sum(alpha, *off_rank_on(ghosts, a), beta, *off_rank_on(ghosts, b));
  return {{a.rows, a.cols, local.matrix, off_rank.matrix,
           std::make_shared<const HaloPlan>(Ghosts{a.cols, ghosts})},
          in_sequence({local.refresh, off_rank.refresh})};
}

/// With copies of the rows of B that A has for ghosts, a rank's rows of A B are a product on one rank.
template <class T>
DerivedBlocks<T> derive_product(const Blocks<T>& a, const Blocks<T>& b) {
  using V = Native<T>;
  if (!a.off_rank) {
    const Derived<T> product = derive_product(a.local, b.local);
    return {{a.rows, b.cols, product.matrix}, product.refresh};
  }

  // B's joined rows are sorted if its blocks are, and its ghosts ascend.
  const Ghosts ghosts{b.cols, ascending_union(b.ghosts())};
  const Derived<T> local = derive_sorted(b.local);
  const Derived<T> off_rank = derive_sorted(off_rank_on(ghosts.indices, b));
  const auto left =
      std::make_shared<const JoinedRows>(a.local->pattern(), a.off_rank->pattern(), a.plan->ghosts(), 1);
  const auto right =
      std::make_shared<const FetchedRows<T>>(local.matrix, off_rank.matrix, ghosts, left->plan);
  const auto product = std::make_shared<const ProductPattern>(
      find_product_pattern(a.local->context(), left->pattern, right->pattern()));
  const Pattern pattern = product->view(right->pattern().cols);

  const Ghosts& columns = right->columns();
  std::vector<Index> targets(pattern.cols);
  for (Index col = 0; col < pattern.cols; ++col) targets[col] = columns.global(col);
  DerivedBlocks<T> result = derive_selected<T>(
      select_blocks(pattern, a.rows, indices_below(pattern.rows), b.cols, targets),
      [a, left, right, product, pattern] {
        const Buffer<V> left_values =
            left->values(a.local->csr(a.local->read_values()), a.off_rank->csr(a.off_rank->read_values()));
        const Buffer<V> right_values = right->values();
        Buffer<V> values(a.backend(), pattern.entries);
        multiply_values<V>(a.backend(), {left->pattern, left_values.data()},
                           {right->pattern(), right_values.data()}, *product, values.data());
        return values;
      });
  result.refresh = in_sequence({local.refresh, off_rank.refresh, result.refresh});
  return result;
}

/// A rank copies the listed rows that are not its own, and asks the columns' owners where each is listed.
template <class T>
DerivedBlocks<T> derive_selection(const char* operation, const Blocks<T>& a, const IndexList& rows,
                                  const IndexList& cols) {
  if (!a.off_rank) {
    const Derived<T> part =
        derive_gathered(merged_selection(operation, a.context(), a.local->pattern(), rows, cols), *a.local);
    return {blocks_of(handle_on(part.matrix)), part.refresh};
  }

  require_shape(rows.size(), cols.size());
  require_listed_within(operation, "row", a.local->context(), rows, a.rows.rows());
  const ListedPlaces places(operation, "column", a.cols, cols);
  const std::vector<Index> listed_rows = rows.array().to_host();
  Ghosts copied{a.rows};
  add_ghosts(copied, listed_rows, 1);
  const auto source =
      std::make_shared<const FetchedRows<T>>(a.local, a.off_rank, a.plan->ghosts(), HaloPlan(copied));

  // A listed column may have no entries in these rows, and needs a number all the same.
  Ghosts columns = source->columns();
  add_ghosts(columns, cols.array().to_host(), 1);
  Pattern pattern = source->pattern();
  pattern.cols = columns.own() + columns.count();
  const std::vector<Index> targets = places.of(columns);
  return derive_selected<T>(select_blocks(pattern, RowLayout::from_local_rows(a.context(), rows.size()),
                                          wide_local_indices(copied, listed_rows), places.layout(), targets),
                            [source] { return source->values(); });
}

#define RV_INSTANTIATE(T)                                                                     \
  template DerivedBlocks<T> derive_transpose(const Blocks<T>&, Form);                         \
  template DerivedBlocks<T> derive_sum(T, const Blocks<T>&, T, const Blocks<T>&);             \
  template DerivedBlocks<T> derive_product(const Blocks<T>&, const Blocks<T>&);               \
  template DerivedBlocks<T> derive_selection(const char*, const Blocks<T>&, const IndexList&, \
                                             const IndexList&);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
