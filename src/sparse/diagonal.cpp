// SparseMatrix's diagonal, whose entry i belongs to the owner of row i.

#include <fmt/core.h>

#include "core/launch.hpp"
#include "sparse/blocks.hpp"
#include "sparse/diagonal_kernels.hpp"
#include "sparse/split/listed_indices.hpp"

namespace resolvent {

using namespace detail;

namespace {

/// The rows' layout, less the rows that have no column of their number. Collective.
RowLayout diagonal_layout(const RowLayout& rows, const RowLayout& cols) {
  if (rows.rows() <= cols.rows()) return rows;
  return RowLayout::from_local_rows(rows.context(),
                                    std::clamp<Index>(cols.rows() - rows.first_row(), 0, rows.local_rows()));
}

/// For each own row, the ghost that has its number, or −1. It is empty if no row has one.
std::vector<LocalIndex> ghosts_on_diagonal(const RowLayout& rows, std::span<const Index> ghosts) {
  const Index first = rows.first_row();
  const Index count = rows.local_rows();
  std::vector<LocalIndex> columns;
  for (LocalIndex place = 0; const Index ghost : ghosts) {
    if (ghost >= first && ghost < first + count) {
      columns.resize(count, -1);
      columns[ghost - first] = place;
    }
    ++place;
  }
  return columns;
}

/// A rank's part of the diagonal, for the length of one operation.
template <class T>
class DiagonalEntries {
 public:
  using V = Native<T>;

  DiagonalEntries(const Blocks<T>& a, Operation& operation) : a_(a), operation_(operation) {
    parts_.push_back(
        {a.local.get(),
         {read_pattern(operation, *a.local), a.local->is_sorted(), a.rows.first_row() - a.cols.first_row()}});
    const std::vector<LocalIndex> columns = ghosts_on_diagonal(a.rows, a.ghosts());
    if (columns.empty()) return;
    const LocalIndex* ghosts = operation.read(ghost_of_row_.emplace(a.local->context(), columns));
    parts_.push_back(
        {a.off_rank.get(), {read_pattern(operation, *a.off_rank), a.off_rank->is_sorted(), 0, ghosts}});
  }

  /// Finds it in the listed rows, or with no list in the first `count`. Throws InputError unless every rank
  /// finds all of its own.
  void locate(const char* name, const Index* rows, Index count) {
    for (Part& part : parts_) part.places = Buffer<Index>(operation_.backend(), count);
    const FirstIndex missing = reduce(operation_.backend(), count,
                                      LocateDiagonal{parts_.front().diagonal, parts_.back().diagonal, rows,
                                                     local_places(), off_rank_places()});
    if (missing.found()) {
      throw InputError(fmt::format("{}: row {} has no diagonal entry in the pattern", name,
                                   a_.rows.first_row() + missing.index));
    }
    a_.ranks().agree();
  }

  // These are null until locate(), and for a block that has none of the diagonal.
  Index* local_places() const { return parts_.front().places.data(); }
  Index* off_rank_places() const { return parts_.size() > 1 ? parts_.back().places.data() : nullptr; }

  /// Sets the entries that were located to d, or with no d adds alpha.
  void update(const V* d, T alpha) const {
    for (const Part& part : parts_) {
      for_each(operation_.backend(), part.places.size(),
               UpdateDiagonal<V>{part.diagonal, part.places.data(), d, to_native(alpha),
                                 operation_.modify(part.block->values())});
    }
  }

  void add_to(Index count, V* d) const {
    for (const Part& part : parts_)
      for_each(operation_.backend(), count,
               AddBlockDiagonal<V>{part.diagonal, operation_.read(part.block->values()), d});
  }

 private:
  struct Part {
    SparseStorage<T>* block;
    BlockDiagonal diagonal;
    Buffer<Index> places{};
  };

  const Blocks<T>& a_;
  Operation& operation_;
  std::optional<Array<LocalIndex>> ghost_of_row_;
  std::vector<Part> parts_;
};

/// Sets the diagonal to d, or with no d adds alpha.
template <class T>
void update_diagonal(const char* name, const SparseMatrix<T>& matrix, const Vector<T>* d, T alpha) {
  ranks_of(matrix.context()).together([&] {
    const Blocks<T> a = blocks_of(matrix);
    const RowLayout layout = diagonal_layout(a.rows, a.cols);
    if (d != nullptr) {
      require_size(name, "the length of d", d->size(), layout.rows());
      require_layout(name, "d", d->row_layout(), layout);
    }
    const Vector<T> own = d != nullptr ? d->local() : shared(a.local->values());
    Operation operation("sparse update diagonal", passes_over<T>(layout.local_rows(), 2, 3 * sizeof(Index)),
                        own);
    a.include_in(operation);
    const Native<T>* given = d != nullptr ? operation.read(own) : nullptr;
    DiagonalEntries<T> entries(a, operation);
    entries.locate(name, nullptr, layout.local_rows());
    entries.update(given, alpha);
  });
}

/// Of the rows that any rank lists, this rank's own, by their local numbers. Collective.
Array<Index> own_listed_rows(const RowLayout& rows, const IndexList& listed) {
  if (rows.context().is_distributed())
    return {rows.context().local(), own_listed("zero_rows", "row", rows, listed)};
  require_listed_within("zero_rows", "row", rows.context(), listed, rows.rows());
  return shared(listed.array());
}

}  // namespace

template <Scalar T>
Vector<T> SparseMatrix<T>::diagonal() const {
  return ranks_of(context()).together([&] {
    const Blocks<T> a = blocks_of(*this);
    Vector<T> d(diagonal_layout(a.rows, a.cols));
    Vector<T> own = d.local();
    const bool is_local_diagonal = a.rows.first_row() == a.cols.first_row() && own.size() <= a.local->cols();
    if (is_local_diagonal) {
      a.local->find_diagonal(a.local->csr(a.local->read_values()),
                             reinterpret_cast<Native<T>*>(own.device_overwrite().data()));
    } else {
      Operation operation("sparse diagonal", {}, own);
      DiagonalEntries<T>(a, operation).add_to(own.size(), operation.modify(own));
    }
    return d;
  });
}

template <Scalar T>
void SparseMatrix<T>::set_diagonal(const Vector<T>& d) {
  update_diagonal<T>("set_diagonal", *this, &d, 0);
}

template <Scalar T>
void SparseMatrix<T>::shift(T alpha) {
  if (alpha != T{0}) update_diagonal<T>("shift", *this, nullptr, alpha);
}

template <Scalar T>
void SparseMatrix<T>::zero_rows(const IndexList& listed, T diagonal) {
  ranks_of(context()).together([&] {
    const Blocks<T> a = blocks_of(*this);
    const Array<Index> own = own_listed_rows(a.rows, listed);
    Operation operation("sparse zero rows", {}, a.local->values());
    a.include_in(operation);
    const Index* rows = operation.read(own);
    std::optional<DiagonalEntries<T>> entries;
    if (diagonal != T{0}) entries.emplace(a, operation).locate("zero_rows", rows, own.size());
    const auto zero = [&](SparseStorage<T>& block, const Index* places) {
      for_each_warp(operation.backend(), own.size(),
                    ZeroRows<Native<T>>{read_pattern(operation, block), rows, places, to_native(diagonal),
                                        operation.modify(block.values())});
    };
    zero(*a.local, entries ? entries->local_places() : nullptr);
    if (a.off_rank) zero(*a.off_rank, entries ? entries->off_rank_places() : nullptr);
  });
}

#define RV_INSTANTIATE(T)                                        \
  template Vector<T> SparseMatrix<T>::diagonal() const;          \
  template void SparseMatrix<T>::set_diagonal(const Vector<T>&); \
  template void SparseMatrix<T>::shift(T);                       \
  template void SparseMatrix<T>::zero_rows(const IndexList&, T);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent
