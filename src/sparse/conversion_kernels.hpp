#pragma once

// The kernels between CSR and dense storage. Neighbouring threads take neighbouring rows, and so run along
// the dense matrix's columns.

#include "dense/panel.hpp"
#include "sparse/csr.hpp"

namespace resolvent::detail {

/// One thread has the whole row, so that repeated entries add up in their order.
template <class V>
struct AddRowToDense {
  Csr<V> sparse;
  Panel<V> dense;

  RV_KERNEL void operator()(Index row) const {
    for (Index k = sparse.begin(row), end = sparse.end(row); k < end; ++k) {
      dense(row, sparse.columns[k]) += sparse.values[k];
    }
  }
};

/// A dense matrix whose rows are cut into pieces, so that a wide one fills the device as well as a tall one.
template <class V>
struct RowPieces {
  static constexpr Index length = 64;
  Panel<const V> dense;
  Index per_row;

  RV_KERNEL Index count() const { return dense.rows * per_row; }
  RV_KERNEL Index row(Index piece) const { return piece % dense.rows; }
  RV_KERNEL Index in_csr_order(Index piece) const { return row(piece) * per_row + piece / dense.rows; }

  /// `f(col, value)`
  template <class F>
  RV_KERNEL void for_each_nonzero(Index piece, F f) const {
    const Index i = row(piece);
    const Index first = piece / dense.rows * length;
    const Index end = first + length < dense.cols ? first + length : dense.cols;
    for (Index col = first; col < end; ++col) {
      if (const V value = dense(i, col); value != V{}) f(col, value);
    }
  }
};

template <class V>
struct CountNonzeros {
  RowPieces<V> pieces;
  Index* counts;

  RV_KERNEL void operator()(Index piece) const {
    Index count = 0;
    pieces.for_each_nonzero(piece, [&](Index /*col*/, V /*value*/) { ++count; });
    counts[pieces.in_csr_order(piece)] = count;
  }
};

template <class V>
struct CopyNonzeros {
  RowPieces<V> pieces;
  const Index* starts;
  LocalIndex* columns;
  V* values;

  RV_KERNEL void operator()(Index piece) const {
    Index k = starts[pieces.in_csr_order(piece)];
    pieces.for_each_nonzero(piece, [&](Index col, V value) {
      columns[k] = static_cast<LocalIndex>(col);
      values[k++] = value;
    });
  }
};

struct StartOfRow {
  const Index* starts;
  Index pieces_per_row;
  RV_KERNEL Index operator()(Index row) const { return starts[row * pieces_per_row]; }
};

}  // namespace resolvent::detail
