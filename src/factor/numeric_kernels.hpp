#pragma once

// The numeric step of an incomplete factorisation on a given pattern, on the device.

#include "factor/triangular/pending.hpp"
#include "factor/triangular/schedule.hpp"

namespace resolvent::detail {

/// The matrix's values, on a pattern that holds its own.
template <class V>
struct SpreadValues {
  Csr<V> matrix;
  Pattern factors;
  V* values;  ///< Zero.

  RV_KERNEL void operator()(Index row) const {
    for (Index k = matrix.begin(row), end = matrix.end(row); k < end; ++k) {
      values[find_entry(factors, row, matrix.columns[k])] += matrix.values[k];
    }
  }
};

/// What a shift of 1 adds to a diagonal entry: the entry itself; or, for a zero, the row's largest modulus
/// or 1.
template <class V>
RV_KERNEL V shift_unit(const Pattern& factors, const V* values, Index row, V diagonal) {
  if (!(diagonal == V{})) return diagonal;
  RealOf<V> largest = 0;
  for (Index k = factors.begin(row); k < factors.end(row); ++k)
    largest = std::max(largest, modulus(values[k]));
  return largest > 0 ? largest : 1;
}

template <class V>
struct ShiftDiagonal {
  Pattern factors;
  V* values;
  RealOf<V> shift;

  RV_KERNEL void operator()(Index row) const {
    V& diagonal = values[find_entry(factors, row, row)];
    diagonal += shift * shift_unit(factors, values, row, diagonal);
  }
};

template <class V>
struct TakeDiagonal {
  Pattern factors;
  const V* values;
  RV_KERNEL V operator()(Index row) const { return values[find_entry(factors, row, row)]; }
};

/// Symmetric SOR has M = (D/ω + L) (D/ω)⁻¹ (D/ω + U) / (2 − ω), with the D, L and U of A itself.
template <class V>
struct Relax {
  Pattern factors;
  RealOf<V> omega;
  V* values;
  V* pivots;

  RV_KERNEL void operator()(Index row) const {
    for (Index k = factors.begin(row), end = factors.end(row); k < end; ++k) {
      values[k] = values[k] / (2 - omega);
      if (factors.columns[k] == row) pivots[row] = values[k] / omega;
    }
  }
};

/// What becomes of a pivot that is lost to cancellation or, if `definite`, has changed its sign.
template <class V>
struct PivotRule {
  bool definite;
  bool replaces;  ///< By what it was before the elimination, as shift_unit() has it. Else by zero, which
                  ///< fails.

  RV_KERNEL bool rejects(V pivot, V original) const {
    return modulus(pivot) <= static_cast<RealOf<V>>(16 * epsilon<V>) * modulus(original) ||
           (definite && (real(pivot) > 0) != (real(original) > 0));
  }

  /// The pivot of an eliminated row, whose diagonal entry was `original`, and is now `found`.
  RV_KERNEL V pivot(const Pattern& factors, const V* values, Index row, V found, V original) const {
    if (!rejects(found, original)) return found;
    return replaces ? shift_unit(factors, values, row, original) : V{};
  }
};

/// Gaussian elimination by rows, of only those entries that the pattern has: for each k in row i of L, in
/// order, aᵢⱼ −= (aᵢₖ / dₖ) uₖⱼ. A row's lanes share the j, and wait for dₖ, which row k delivers last.
template <class V>
struct EliminateRows {
  static constexpr CpuRole cpu_role = CpuRole::simulation;
  static constexpr int occupancy = 3;
  static constexpr int in_flight = is_complex<V> ? 3 : 6;
  Pattern factors;
  TriangleView lower;
  TriangleView upper;
  const LocalIndex* ranks;
  ScheduleView schedule;
  PivotRule<V> rule;
  V* values;
  V* pivots;  ///< Pending.

  struct Lane {
    Index row = 0;
    Index start = 0;  ///< In D + L + U.
    int size = 0;
    Index first = 0;  ///< In L.
    int length = 0;
    Index diagonal = 0;
    V original{};
  };

  template <class Warp>
  RV_KERNEL void operator()(Warp warp, int /*column*/, Index index) const {
    const Gang gang = schedule.gangs[index];
    auto lanes = warp.template per_lane<Lane>();
    warp.each([&](int lane) {
      if (!gang.has_row(lane)) return;
      const Index row = gang.row(schedule.rows, lane);
      const Index diagonal = find_entry(factors, row, row);
      lanes[lane] = {row,
                     factors.begin(row),
                     static_cast<int>(factors.length(row)),
                     lower.begin(row),
                     static_cast<int>(lower.length(row)),
                     diagonal,
                     values[diagonal]};
    });
    const int longest = warp.max([&](int lane) { return lanes[lane].length; });
    for (int entry = 0; entry < longest; ++entry) {
      warp.sync();
      warp.each([&](int lane) {
        const Lane& own = lanes[lane];
        if (entry < own.length) eliminate(own, own.first + entry, gang.part(lane), gang.lanes());
      });
    }
    if (longest > 0) finish_writes();
    warp.sync();
    warp.each([&](int lane) {
      if (gang.has_row(lane) && gang.part(lane) == 0)
        Pending<V>::deliver(pivots + lanes[lane].row, pivot(lanes[lane]));
    });
  }

  /// Walks the shorter of the two rows, and searches the other.
  RV_KERNEL void eliminate(const Lane& own, Index entry, int part, int lanes) const {
    const Index k = lower.columns[entry];
    const Index end = upper.end(k);
    const Index begin = upper.begin(k);
    const V multiplier = values[lower.origins[entry]] / Pending<V>::await(pivots + k);
    if (end - begin > own.size) {
      for (Index target = own.start + part; target < own.start + own.size; target += lanes) {
        const Index column = factors.columns[target];
        const Index source = ranks[column] > ranks[k] ? find_entry(factors, k, column) : -1;
        if (source >= 0) values[target] -= multiplier * load_published(values + source);
      }
      return;
    }
    for (Index first = begin + part; first < end; first += in_flight * lanes)
      subtract_batch(own, multiplier, first, end, lanes);
  }

  /// Several entries of row k at once, with their binary searches in step, so that their loads overlap.
  RV_KERNEL void subtract_batch(const Lane& own, V multiplier, Index first, Index end, int lanes) const {
    const LocalIndex* own_columns = kept(factors.columns + own.start);
    V* own_values = kept(values + own.start);
    Sums<LocalIndex, in_flight> wanted;
    Sums<Index, in_flight> sources;
    Sums<V, in_flight> updates;
    Sums<int, in_flight> found;
    RV_UNROLL
    for (int j = 0; j < in_flight; ++j) {
      const Index u = std::min(first + j * lanes, end - 1);
      wanted[j] = upper.columns[u];
      sources[j] = upper.origins[u];
    }
    RV_UNROLL
    for (int j = 0; j < in_flight; ++j) updates[j] = load_published(values + sources[j]);
    for (int left = own.size; left > 1; left -= left / 2) {
      RV_UNROLL
      for (int j = 0; j < in_flight; ++j)
        found[j] += own_columns[found[j] + left / 2] <= wanted[j] ? left / 2 : 0;
    }
    RV_UNROLL
    for (int j = 0; j < in_flight; ++j) {
      if (first + j * lanes >= end || own_columns[found[j]] != wanted[j]) found[j] = -1;
      if (found[j] >= 0) updates[j] = own_values[found[j]] - multiplier * updates[j];
    }
    RV_UNROLL
    for (int j = 0; j < in_flight; ++j) {
      if (found[j] >= 0) own_values[found[j]] = updates[j];
    }
  }

  RV_KERNEL V pivot(const Lane& own) const {
    return rule.pivot(factors, values, own.row, values[own.diagonal], own.original);
  }
};

/// The first step of the elimination whose pivot cannot be divided by, and the range of the pivots.
template <class V>
struct SurveyPivots {
  struct Sum {
    FirstIndex unusable;
    double least = std::numeric_limits<double>::infinity();
    double greatest = 0;

    RV_KERNEL Sum& operator+=(const Sum& other) {
      unusable += other.unusable;
      least = std::min(least, other.least);
      greatest = std::max(greatest, other.greatest);
      return *this;
    }
  };

  const V* pivots;
  const LocalIndex* ranks;

  RV_KERNEL void operator()(Index row, Sum& survey) const {
    const RealOf<V> size = modulus(pivots[row]);
    const bool usable = size >= std::numeric_limits<RealOf<V>>::min() && is_finite(size);
    survey += {{usable ? FirstIndex::none : ranks[row]}, size, size};
  }
};

template <class V>
struct FindNotFinite {
  using Sum = FirstIndex;
  Csr<V> matrix;

  RV_KERNEL void operator()(Index k, Sum& row) const {
    if (!is_finite(matrix.values[k])) row.note(lower_bound(matrix.offsets, 0, matrix.rows, k + 1) - 1, true);
  }
};

template <class V>
struct AllPending {
  RV_KERNEL V operator()(Index /*i*/) const { return Pending<V>::value(); }
};

}  // namespace resolvent::detail
