#pragma once

#include "multigrid/product/level_matrix.hpp"
#include "sparse/pattern/transpose.hpp"

namespace resolvent::detail {

/// Aᴴ, Pᴴ or Rᴴ, for the adjoint cycle. Its last rows are the ghost columns of the original, which must
/// outlive it; their sums are sent to their owners.
template <class V>
class AdjointLevelMatrix {
 public:
  /// For steps on up to so many columns. Collective, and blocks.
  AdjointLevelMatrix(const LevelMatrix<V>& original, int columns);

  void values_changed();
  /// As LevelMatrix::step(), but it is what the update stores that has room for ghosts.
  void step(Columns<V> x, const Update<V>& update, StopFlags stopped) const;

 private:
  const LevelMatrix<V>& original_;
  TransposedPattern pattern_;
  Buffer<V> values_;
  LevelMatrix<V> matrix_;
  std::optional<GhostReturn<V>> return_;
};

}  // namespace resolvent::detail
