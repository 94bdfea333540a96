#pragma once

// Unknowns whose diagonal entries are both weak can be eliminated only together. In each round every such
// unknown chooses its heaviest coupling to another, and those that choose each other are paired (Manne and
// Bisseling, PPAM 2007). Ties are broken in a scrambled order, so a round pairs a fixed share of them.

#include "factor/direct/analysis/scaling/shifts.hpp"

namespace resolvent::detail::analysis {

struct Pairing {
  LocalIndex* partners;
  bool* is_weak;  ///< And has no partner.
};

struct PairingCounts {
  Index paired = 0;
  Index unpaired = 0;
};

/// The values are not yet scaled. The work space has two entries for each row. Blocks.
template <class S>
PairingCounts pair_weak_unknowns(Backend& backend, const GraphValues<S>& matrix, const Shifts& shifts,
                                 const Pairing& pairing, int* work);

struct MarkWeak {
  using Sum = Index;
  Shifts shifts;
  Pairing pairing;

  RV_KERNEL void operator()(Index i, Sum& weak) const {
    pairing.partners[i] = static_cast<LocalIndex>(i);
    pairing.is_weak[i] = shifts.is_weak(i);
    weak += shifts.is_weak(i) ? 1 : 0;
  }
};

/// The rank of a coupling as a 2 × 2 pivot, which is the same from either end. Given each row's best rank, it
/// gives the column that has it.
template <class S>
struct PivotRank {
  using Fold = Maximum;
  static constexpr int tie_bits = 27;
  GraphValues<S> matrix;
  Shifts shifts;
  const bool* is_weak;
  const int* best_ranks;

  RV_KERNEL int scaled_exponent(LocalIndex row, LocalIndex column, Index k) const {
    return exponent_of(matrix.values[k]) + shifts.rows.shifts[row] + shifts.columns.shifts[column];
  }

  RV_KERNEL int operator()(LocalIndex row, LocalIndex column, Index k) const {
    if (!is_weak[row] || !is_weak[column]) return Fold::neutral;
    const Index mirror = matrix.graph.mirror_of(k);
    const int exponent = std::min(scaled_exponent(row, column, k), scaled_exponent(column, row, mirror));
    if (exponent < -strong_within) return Fold::neutral;
    const std::uint32_t tie = scrambled(static_cast<std::uint32_t>(std::min(k, mirror))) >> (32 - tie_bits);
    const int weight = std::min(exponent, int{strong_within}) + strong_within;
    const int rank = weight << tie_bits | static_cast<int>(tie);
    if (best_ranks == nullptr) return rank;
    return rank == best_ranks[row] ? column : int{Fold::neutral};
  }
};

struct PairChoices {
  using Sum = Index;
  const LocalIndex* choices;
  Pairing pairing;

  RV_KERNEL void operator()(Index i, Sum& paired) const {
    const LocalIndex other = choices[i];
    if (other == Maximum::neutral || choices[other] != i) return;
    pairing.partners[i] = other;
    pairing.is_weak[i] = false;
    ++paired;
  }
};

}  // namespace resolvent::detail::analysis
