#include "sparse/split/split_triplets.hpp"

#include "core/launch.hpp"
#include "distributed/halo.hpp"
#include "sparse/split/host_readable.hpp"
#include "sparse/split/split_kernels.hpp"
#include "sparse/split/split_pattern.hpp"
#include "sparse/value_kernels.hpp"

namespace resolvent::detail {

namespace {

struct NumberedTriplet {
  Index row;
  Index col;
  Index number;
};

template <class ForEach>
MappedPattern merged_block(const RowLayout& rows, const BlockColumns& columns, bool is_local, Index cols,
                           const ForEach& for_each_triplet) {
  const Context context = rows.context().local();
  Backend& backend = backend_of(context);
  const Index count = is_local ? columns.own_entries() : columns.off_rank_entries();
  const auto listed = [&](auto field) {
    std::vector<decltype(field(0, 0, 0))> list;
    list.reserve(count);
    for_each_triplet([&](Index row, Index col, Index place) {
      if (columns.is_own(col) == is_local) list.push_back(field(row, col, place));
    });
    return uploaded(backend, list);
  };
  const auto local_row = [](Index row, Index /*col*/, Index /*place*/) {
    return static_cast<LocalIndex>(row);
  };
  const auto local_column = [&](Index /*row*/, Index col, Index /*place*/) { return columns.number(col); };
  MappedPattern pattern =
      merged_triplets(context, rows.local_rows(), cols, {listed(local_row).data(), sizeof(LocalIndex)},
                      {listed(local_column).data(), sizeof(LocalIndex)}, count);
  const Buffer<Index> places = listed([](Index /*row*/, Index /*col*/, Index place) { return place; });
  const auto origins = pattern.origins.device_modify();
  generate(backend, count, origins.data(), PickEntries<Index, Index>{places.data(), origins.data()});
  return pattern;
}

}  // namespace

SplitTriplets analyse_triplets(const RowLayout& rows, const RowLayout& cols, IndexSpan row_indices,
                               IndexSpan column_indices, Memory where, bool skips_negative) {
  const Context& context = rows.context();
  const Index count = row_indices.size();
  require_shape(rows.local_rows(), cols.local_rows());
  require_size("triplets", "the number of column indices", column_indices.size(), count);
  const HostReadable i(backend_of(context), row_indices, where);
  const HostReadable j(backend_of(context), column_indices, where);
  i.require_below(rows.rows(), "row", skips_negative);
  j.require_below(cols.rows(), "column", skips_negative);

  Ghosts arrivals{RowLayout::from_local_rows(context, count)};
  const Index first_number = arrivals.layout.first_row();
  const Index first = rows.first_row();
  const auto is_own = [first, end = first + rows.local_rows()](Index row) {
    return row >= first && row < end;
  };
  const auto is_kept = [&](Index k) { return i[k] >= 0 && j[k] >= 0; };
  std::vector<std::vector<NumberedTriplet>> lists(context.ranks());
  for (Index k = 0; k < count; ++k) {
    if (is_kept(k) && !is_own(i[k])) lists[rows.owner(i[k])].push_back({i[k], j[k], first_number + k});
  }
  lists = ranks_of(context).all_to_all(std::move(lists));
  for (const auto& list : lists) {
    for (const NumberedTriplet& triplet : list) arrivals.indices.push_back(triplet.number);
  }

  // In the order of the whole list, so that sums have the bits that one rank gives them.
  const auto for_each_triplet = [&](auto visit) {
    Index place = count;
    for (int rank = 0; rank < context.ranks(); ++rank) {
      for (const NumberedTriplet& triplet : lists[rank]) visit(triplet.row - first, triplet.col, place++);
      if (rank != context.rank()) continue;
      for (Index k = 0; k < count; ++k) {
        if (is_kept(k) && is_own(i[k])) visit(i[k] - first, j[k], k);
      }
    }
  };
  const BlockColumns columns(cols, for_each_triplet);
  return {rows, std::make_shared<const HaloPlan>(Ghosts{cols, columns.ghosts()}),
          HaloPlan(std::move(arrivals)),
          merged_block(rows, columns, true, cols.local_rows(), for_each_triplet),
          merged_block(rows, columns, false, std::ssize(columns.ghosts()), for_each_triplet)};
}

template <class T>
SharedSplit<T> matrix_on(const SplitTriplets& pattern, SparseFormat format) {
  return std::make_shared<SplitMatrix<T>>(pattern.rows, matrix_on<T>(pattern.local, format),
                                          matrix_on<T>(pattern.off_rank), pattern.column_plan);
}

template <class T>
void gather_values(const SplitTriplets& pattern, const Vector<T>& values, const SplitMatrix<T>& matrix,
                   Gather how) {
  using V = Native<T>;
  Operation operation("sparse gather values", {}, matrix.local()->values(), matrix.off_rank()->values(),
                      values);
  require_unbound("triplets", operation, matrix.context());
  const Extended<V> all = extended(pattern.value_plan, operation.read(values));
  matrix.ranks().agree();
  const auto gather = [&](const MappedPattern& block, Vector<T>& target) {
    const bool adds = how == Gather::add;
    for_each(operation.backend(), target.size(),
             SumOrigins<V>{block.read_origins(operation), all.data, adds,
                           adds ? operation.modify(target) : operation.overwrite(target)});
  };
  gather(pattern.local, matrix.local()->values());
  gather(pattern.off_rank, matrix.off_rank()->values());
}

#define RV_INSTANTIATE(T)                                                \
  template SharedSplit<T> matrix_on(const SplitTriplets&, SparseFormat); \
  template void gather_values(const SplitTriplets&, const Vector<T>&, const SplitMatrix<T>&, Gather);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
