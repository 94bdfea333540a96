// SparseMatrix's sums and scalings in place.

#include <fmt/core.h>

#include "core/launch.hpp"
#include "sparse/blocks.hpp"
#include "sparse/value_kernels.hpp"

namespace resolvent {

using namespace detail;

namespace {

/// A += alpha X for one block, checked apart from the change so that all ranks can agree in between.
template <class T>
class BlockAxpy {
 public:
  /// Throws InputError if X has an entry that A lacks, which it names by global indices.
  BlockAxpy(SharedStorage<T> a, SharedStorage<T> x, Index first_row,
            const std::function<Index(Index)>& global_column)
      : a_(std::move(a)), x_(std::move(x)) {
    if (are_equal(a_->backend(), a_->pattern(), x_->pattern())) return;
    const MappedPattern& both = union_.emplace(merged_union(a_->context(), a_->pattern(), x_->pattern()));
    const Origins origins{both.starts ? both.starts->device_read().data() : nullptr,
                          both.origins.device_read().data()};
    const FirstIndex outside =
        reduce(a_->backend(), both.columns.size(), FindEntryOfSecond{origins, a_->columns().size()});
    if (!outside.found()) return;
    const auto offsets = both.offsets.host_read();
    const Index row = first_row + (std::ranges::upper_bound(offsets, outside.index) - offsets.begin() - 1);
    throw InputError(fmt::format(
        "axpy: X has the entry ({}, {}), which is not in this matrix's pattern; add() makes a new one", row,
        global_column(both.columns.host_read()[outside.index])));
  }

  void add(T alpha) const {
    Vector<T>& own = a_->values();
    const Vector<T>& added = x_->values();
    if (!union_) return own.axpy(alpha, added);
    const Index count = union_->columns.size();
    Operation operation("sparse axpy", passes_over<T>(count, 3, 3 * sizeof(Index)), own, added);
    for_each(operation.backend(), count,
             AddToFirstOrigin<Native<T>>{union_->read_origins(operation),
                                         {to_native(alpha), operation.read(added), own.size(), added.size()},
                                         operation.modify(own)});
  }

 private:
  SharedStorage<T> a_;
  SharedStorage<T> x_;
  std::optional<MappedPattern> union_;  // Nothing if the patterns are equal.
};

template <class T>
void scale_by_index(Operation& operation, Vector<T>& values, const LocalIndex* indices, const Vector<T>& d) {
  const Native<T>* factors = operation.read(d);
  Native<T>* scaled = operation.modify(values);
  generate(operation.backend(), values.size(), scaled, ScaleByIndex<Native<T>>{scaled, indices, factors});
}

template <class T>
void scale_block_columns(SparseStorage<T>& block, const Vector<T>& d) {
  Operation operation("sparse scale columns", passes_over<T>(block.columns().size(), 2, sizeof(LocalIndex)),
                      block.values(), d);
  scale_by_index(operation, block.values(), operation.read(block.columns()), d);
}

}  // namespace

template <Scalar T>
void SparseMatrix<T>::axpy(T alpha, const SparseMatrix& x) {
  ranks_of(context()).together([&] {
    const Blocks<T> a = blocks_of(*this);
    const Blocks<T> added = blocks_of(x);
    require_same_shape("axpy", "X", a, added);
    if (alpha == T{0}) return;
    std::vector<BlockAxpy<T>> parts;
    parts.emplace_back(a.local, added.local, a.rows.first_row(),
                       [&](Index col) { return a.cols.first_row() + col; });
    if (a.off_rank) {
      const std::vector<Index> ghosts = ascending_union(a.ghosts(), added.ghosts());
      parts.emplace_back(off_rank_on(ghosts, a), off_rank_on(ghosts, added), a.rows.first_row(),
                         [&](Index col) { return ghosts[col]; });
    }
    a.ranks().agree();
    for (const BlockAxpy<T>& part : parts) part.add(alpha);
  });
}

template <Scalar T>
void SparseMatrix<T>::scale_rows(const Vector<T>& d) {
  ranks_of(context()).together([&] {
    const Blocks<T> a = blocks_of(*this);
    require_size("scale_rows", "the length of d", d.size(), rows());
    require_layout("scale_rows", "d", d.row_layout(), a.rows);
    const Vector<T> own = d.local();
    a.for_each([&](SparseStorage<T>& block) {
      Operation operation("sparse scale rows",
                          passes_over<T>(block.columns().size(), 2, 2 * sizeof(LocalIndex)), block.values(),
                          own);
      const Buffer<LocalIndex> indices = entry_rows(operation.backend(), read_pattern(operation, block));
      scale_by_index(operation, block.values(), indices.data(), own);
    });
  });
}

template <Scalar T>
void SparseMatrix<T>::scale_columns(const Vector<T>& d) {
  using V = Native<T>;
  ranks_of(context()).together([&] {
    const Blocks<T> a = blocks_of(*this);
    require_size("scale_columns", "the length of d", d.size(), cols());
    require_layout("scale_columns", "d", d.row_layout(), a.cols);
    if (a.off_rank) {
      Vector<T> ghosts(a.off_rank->context(), a.off_rank->cols());
      GhostFetch<V>(*a.plan, 1, HaloUse::once)({reinterpret_cast<const V*>(d.device_read().data())},
                                               {reinterpret_cast<V*>(ghosts.device_overwrite().data())});
      a.ranks().agree();
      scale_block_columns(*a.off_rank, ghosts);
    }
    scale_block_columns(*a.local, d.local());
  });
}

#define RV_INSTANTIATE(T)                                      \
  template void SparseMatrix<T>::axpy(T, const SparseMatrix&); \
  template void SparseMatrix<T>::scale_rows(const Vector<T>&); \
  template void SparseMatrix<T>::scale_columns(const Vector<T>&);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent
