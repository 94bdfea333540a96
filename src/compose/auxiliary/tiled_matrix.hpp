#pragma once

// Several matrices of one pattern, joined into one. Each rank numbers its own part of the first tile first,
// then its part of the second, and so on, so that nothing moves between ranks.

#include "resolvent/sparse_matrix.hpp"

namespace resolvent::detail {

enum class Tiling { side_by_side, stacked, diagonal };

template <class T>
class TiledMatrix {
 public:
  /// It takes only the tile's pattern. Collective.
  TiledMatrix(const SparseMatrix<T>& tile, int count, Tiling tiling);

  /// Copies the values of a matrix with that pattern.
  void set_tile(int which, const SparseMatrix<T>& tile);

  SparseMatrix<T>& whole() { return whole_; }

 private:
  int count_;
  Tiling tiling_;
  SparseMatrix<T> whole_;
};

}  // namespace resolvent::detail
