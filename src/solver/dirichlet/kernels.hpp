#pragma once

#include "krylov/steering.hpp"
#include "sparse/for_each_row.hpp"

namespace resolvent::detail {

/// Keeps a row's diagonal entry if the block has nothing else in that row but zeros, and else writes 0.
template <class V>
struct FindFixedRows {
  static constexpr int entries_per_lane = 8;
  using Sum = int;
  Csr<V> block;
  bool has_diagonal;
  const V* diagonal;
  V* fixed_diagonal;

  RV_KERNEL static bool skips(Index /*row*/) { return false; }
  RV_KERNEL int load(Index row, Index k) const {
    const bool is_diagonal = block.columns[k] == row && has_diagonal;
    return block.values[k] != V{} && !is_diagonal ? 1 : 0;
  }
  RV_KERNEL static void add(Index /*row*/, Index /*k*/, int couples, Sum& sum) { sum += couples; }
  RV_KERNEL void finish(Index row, Sum couplings) const {
    fixed_diagonal[row] = couplings == 0 ? diagonal[row] : V{};
  }
};

template <class V>
struct DropFixedColumns {
  using Sum = NoResult;
  Csr<V> block;
  const V* fixed_diagonal;  ///< For each of the block's columns.
  bool has_diagonal;
  V* values;

  RV_KERNEL static bool skips(Index /*row*/) { return false; }
  RV_KERNEL V load(Index row, Index k) const {
    const LocalIndex column = block.columns[k];
    const V value = block.values[k];
    return fixed_diagonal[column] == V{} || (has_diagonal && column == row) ? value : V{};
  }
  RV_KERNEL void add(Index /*row*/, Index k, V value, Sum& /*sum*/) const { values[k] = value; }
  RV_KERNEL static void finish(Index /*row*/, Sum /*sum*/) {}
};

/// v − D⁻ᴴ product in the rows that their diagonal entry all but fills, and v in the others.
template <class V>
struct BalanceHeldRows {
  Csr<V> local;
  Csr<V> off_rank;
  const V* diagonal;
  const V* v;
  const V* product;

  RV_KERNEL static double norm(const Csr<V>& block, Index row) {
    double sum = 0;
    if (block.entries == 0) return sum;
    for (Index k = block.begin(row), end = block.end(row); k < end; ++k)
      sum += modulus(widen(block.values[k]));
    return sum;
  }

  RV_KERNEL V operator()(Index row) const {
    const Wide<V> pivot = widen(diagonal[row]);
    const bool is_held = product[row] != V{} && pivot != Wide<V>{} &&
                         modulus(pivot) > (1 - 0x1p-12) * (norm(local, row) + norm(off_rank, row));
    return is_held ? static_cast<V>(widen(v[row]) - widen(product[row]) / conj(pivot)) : v[row];
  }
};

/// The right-hand side W b of the whole system.
template <class V>
struct WeightedRhs {
  const V* fixed_diagonal;
  RowWeights weights;
  const V* entries;
};

/// x = D⁻¹ (b − product) in the fixed rows, and scale × free in the others. What is null counts as zeros.
/// `free` may be x.
template <class V>
struct JoinUnknowns {
  WeightedRhs<V> b;
  const V* product;
  const V* free;
  double scale;
  V* x;

  RV_KERNEL void operator()(Index row) const {
    if (b.fixed_diagonal[row] == V{}) {
      x[row] = free != nullptr ? static_cast<V>(widen(free[row]) * scale) : V{};
      return;
    }
    const Wide<V> own = b.entries != nullptr ? widen(b.entries[row]) / b.weights(row) : Wide<V>{};
    const Wide<V> taken = product != nullptr ? widen(product[row]) : Wide<V>{};
    x[row] = static_cast<V>((own - taken) / widen(b.fixed_diagonal[row]));
  }
};

/// W (b − product) in the free rows, and 0 in the fixed ones, with the square of its norm. `product` is null,
/// or may be `lifted`.
template <class V>
struct LiftRhs {
  using Sum = double;
  WeightedRhs<V> b;
  const V* product;
  SteeringNorm norm;
  V* lifted;

  RV_KERNEL void operator()(Index row, Sum& sum) const {
    const Wide<V> taken = product != nullptr ? widen(product[row]) * b.weights(row) : Wide<V>{};
    const V entry = b.fixed_diagonal[row] == V{} ? static_cast<V>(widen(b.entries[row]) - taken) : V{};
    lifted[row] = entry;
    sum += norm.squared_term(norm.shares != nullptr ? *norm.shares : NormShares{}, row, entry);
  }
};

}  // namespace resolvent::detail
