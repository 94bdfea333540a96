#pragma once

#include "distributed/halo.hpp"
#include "multigrid/product/level_blocks.hpp"
#include "sparse/product/packed_matrix.hpp"
#include "sparse/product/sparse_operator.hpp"

namespace resolvent::detail {

/// A, P or R, packed for the cycle. It refers to the CSR arrays, in joined form, and to the plan for their
/// ghost columns.
template <class V>
class LevelMatrix final : public Operator<V> {
 public:
  /// It does not read the values until they are said to have changed. One that `is_brief` serves too few
  /// products to repay the analysis of its slices. Blocks.
  LevelMatrix(const HaloPlan& halo, const Csr<V>& matrix, BlockShape expected = {}, bool is_brief = false);

  void values_changed();

  const Csr<V>& csr() const { return csr_; }
  const HaloPlan& halo() const { return halo_; }

  /// For the set-up, on vectors with no room for ghosts. On several ranks it allocates.
  void apply(Columns<const V> x, Columns<V> y, StopFlags stopped) const override;

  /// Before steps on so many columns. Collective.
  void reserve(int columns);
  /// x has room for its ghosts, which are fetched first. What the update stores must overlap nothing that it
  /// reads, nor x.
  void step(Columns<V> x, const Update<V>& update, StopFlags stopped) const;
  int launches() const override {
    return (plan_.pieces.size() > 0 && !blocks_ ? 3 : 1) + (halo_.ghosts().count() > 0 ? 2 : 0);
  }

 private:
  void multiply(Columns<const V> x, Columns<V> y, StopFlags stopped) const;

  const HaloPlan& halo_;
  std::optional<GhostFetch<V>> fetch_;
  mutable std::optional<GhostFetch<V>> set_up_fetch_;
  Csr<V> csr_;
  RowPlan plan_;
  std::optional<LevelBlocks<V>> blocks_;
  std::optional<PackedMatrix<V>> packed_;
  SparseOperator<V> product_;
};

}  // namespace resolvent::detail
