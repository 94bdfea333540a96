#pragma once

#include "distributed/halo.hpp"
#include "sparse/product/packed_matrix.hpp"
#include "sparse/product/sparse_operator.hpp"

namespace resolvent::detail {

/// One step of a cycle. With t = b ± A x, it stores t, or u + ω W t, or both. What is not wanted is null.
///
///   smooth     x' = x + ω W (b − A x)
///   residual   r = b − A x
///   restrict   b' = R r, and the first smoothing step from zero, x' = ω W b'
///   prolong    x' = x + P x_coarse
template <class V>
struct Update {
  Columns<const V> b{};
  RealOf<V> sign = 1;
  Columns<V> t{};
  Columns<const V> u{};
  RealOf<V> omega = 0;
  const RealOf<V>* weights = nullptr;
  Columns<V> smoothed{};

  struct Operands {
    V b{};
    V u{};
    RealOf<V> weight = 0;
  };

  /// Call it before summing the row, so that the loads overlap.
  RV_KERNEL Operands load(int column, Index row) const {
    return {b.data != nullptr ? b[column][row] : V{}, u.data != nullptr ? u[column][row] : V{},
            weights != nullptr ? weights[row] : 0};
  }

  RV_KERNEL void store(int column, Index row, const Operands& operands, V product) const {
    const V sum = operands.b + sign * product;
    if (t.data != nullptr) t[column][row] = sum;
    if (smoothed.data != nullptr) smoothed[column][row] = operands.u + omega * operands.weight * sum;
  }
};

/// A, P or R, packed for the cycle. It refers to the CSR arrays, in joined form, and to the plan for their
/// ghost columns.
template <class V>
class LevelMatrix final : public Operator<V> {
 public:
  /// It does not read the values until they are said to have changed. Blocks.
  LevelMatrix(const HaloPlan& halo, const Csr<V>& matrix);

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
    return (plan_.pieces.size() > 0 ? 3 : 1) + (halo_.ghosts().count() > 0 ? 2 : 0);
  }

 private:
  const HaloPlan& halo_;
  std::optional<GhostFetch<V>> fetch_;
  mutable std::optional<GhostFetch<V>> set_up_fetch_;
  Csr<V> csr_;
  RowPlan plan_;
  std::optional<PackedMatrix<V>> packed_;
  SparseOperator<V> product_;
};

}  // namespace resolvent::detail
