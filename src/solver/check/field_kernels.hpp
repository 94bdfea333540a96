#pragma once

#include "core/disjoint_sets.hpp"
#include "krylov/steering.hpp"
#include "sparse/for_each_row.hpp"
#include "sparse/product/long_rows.hpp"

namespace resolvent::detail {

/// Two entries are of comparable size if neither is below this share of the other.
inline constexpr double comparable_share = 0x1p-12;

/// An unknown's label is the least index in its field, or one of these.
inline constexpr LocalIndex multiplier_label = -1;  ///< Its diagonal entry is zero, as a pressure's is.
inline constexpr LocalIndex isolated_label = -2;    ///< Its row is all but its diagonal, as a penalty row is.

/// A maximum does not depend on the order in which threads arrive. Returns whether it rose.
RV_KERNEL bool raise_to(double* maximum, double value) {
  using Bits = unsigned long long;
  for (double seen = load_published(maximum); value > seen;) {
    Bits expected = 0;
    Bits wanted = 0;
    memcpy(&expected, &seen, sizeof seen);
    memcpy(&wanted, &value, sizeof value);
    const Bits held = atomic_exchange_if(reinterpret_cast<Bits*>(maximum), expected, wanted);
    if (held == expected) return true;
    memcpy(&seen, &held, sizeof seen);
  }
  return false;
}

/// A root is the least of its set.
struct DisjointSets {
  LocalIndex* parents;
  LocalIndex* has_company;

  RV_KERNEL LocalIndex root_of(LocalIndex member) const { return find_root(parents, member); }

  RV_KERNEL void join(LocalIndex one, LocalIndex other) const {
    const LocalIndex root = join_sets(parents, one, other, [](LocalIndex member) { return member; });
    if (root >= 0) publish(has_company + root, 1);
  }
};

struct BeginSets {
  DisjointSets sets;

  RV_KERNEL void operator()(Index i) const {
    sets.parents[i] = static_cast<LocalIndex>(i);
    sets.has_company[i] = 0;
  }
};

template <class V>
struct RootOfDiagonal {
  const V* diagonal;

  RV_KERNEL double operator()(Index row) const { return std::sqrt(modulus(widen(diagonal[row]))); }
};

/// Which entries are comparable with their row's diagonal entry. A definite matrix is scaled to a unit
/// diagonal first.
template <class V>
struct FieldCouplings {
  Csr<V> local;
  Csr<V> off_rank;
  const double* roots;  ///< Of the own unknowns' diagonal entries, and then the ghosts'.
  bool is_definite;

  RV_KERNEL bool is_strong(Index row, Index column, V value) const {
    const double scale = roots[row] * roots[is_definite ? column : row];
    const double size = modulus(widen(value));
    return scale > 0 && roots[column] > 0 && size >= comparable_share * scale &&
           comparable_share * size <= scale;
  }

  /// Whether the column's own row has a strong entry for this one. A long row is not searched.
  RV_KERNEL bool is_returned(Index row, Index column) const {
    if (is_definite || is_long(local.length(column))) return true;
    const Index k = find_entry(local, column, row, false);
    return k != no_entry && is_strong(column, row, local.values[k]);
  }
};

/// Joins unknowns that are strongly coupled both ways. Given the labels that this led to, it joins those that
/// were left alone along a coupling one way, as in pure advection.
template <class V>
struct JoinFields {
  using Sum = NoResult;
  FieldCouplings<V> couplings;
  DisjointSets sets;
  const LocalIndex* labels;

  RV_KERNEL bool skips(Index row) const {
    return labels != nullptr ? labels[row] != isolated_label : couplings.roots[row] == 0;
  }

  /// The column to join, or none.
  RV_KERNEL LocalIndex load(Index row, Index k) const {
    const LocalIndex column = couplings.local.columns[k];
    const bool is_candidate =
        labels != nullptr ? column != row && labels[column] == isolated_label : column < row;
    return is_candidate && couplings.is_strong(row, column, couplings.local.values[k]) ? column : -1;
  }

  RV_KERNEL void add(Index row, Index /*k*/, LocalIndex column, Sum& /*sum*/) const {
    const auto own = static_cast<LocalIndex>(row);
    if (column < 0 || sets.root_of(own) == sets.root_of(column)) return;
    if (labels != nullptr || couplings.is_returned(row, column)) sets.join(own, column);
  }
  RV_KERNEL static void finish(Index /*row*/, Sum /*sum*/) {}
};

/// For each entry in another rank's column: the row's set, if the entry is strong, and else −1.
template <class V>
struct LabelGhostCouplings {
  FieldCouplings<V> couplings;
  DisjointSets sets;
  LocalIndex* labels;

  RV_KERNEL void operator()(Index row) const {
    const Csr<V>& block = couplings.off_rank;
    for (Index k = block.begin(row), end = block.end(row); k < end; ++k) {
      const bool is_strong =
          couplings.is_strong(row, couplings.local.cols + block.columns[k], block.values[k]);
      labels[k] = is_strong ? sets.root_of(static_cast<LocalIndex>(row)) : -1;
      if (is_strong) sets.has_company[row] = 1;
    }
  }
};

/// Each unknown's set, by its global index.
struct ListSets {
  DisjointSets sets;
  Index first_row;

  RV_KERNEL double operator()(Index i) const {
    return static_cast<double>(first_row + sets.root_of(static_cast<LocalIndex>(i)));
  }
};

/// A ghost whose field goes on in one of this rank's.
struct FieldLink {
  LocalIndex label;
  LocalIndex ghost;
};

/// An unknown that is alone is a field by itself, unless its row is mostly its diagonal.
struct LabelFields {
  DisjointSets sets;
  const double* roots;
  RowWeights weights;
  bool isolates_all;

  RV_KERNEL LocalIndex operator()(Index i) const {
    if (roots[i] == 0) return multiplier_label;
    const LocalIndex root = sets.root_of(static_cast<LocalIndex>(i));
    const bool is_mostly_diagonal = isolates_all || 4 * roots[i] * roots[i] * weights(i) >= 1;
    return sets.has_company[root] == 0 && is_mostly_diagonal ? isolated_label : root;
  }
};

/// For each unknown, the size against which its error counts: the largest entry of its field.
struct FieldScales {
  double x_largest = 0;
  const LocalIndex* labels = nullptr;  ///< With none, all unknowns are one field.
  const double* units = nullptr;  ///< What each entry is multiplied by before it is compared, if anything.
  double* largest =
      nullptr;  ///< By label, in those units. An isolated unknown's place holds the reciprocal of its scale.
  double largest_multiplier = 0;
  /// A field counts as zero if it is below both: the first in those units, and the second as it is. A penalty
  /// row's unit would raise the first alone above whole fields.
  double floor = 0;
  double plain_floor = 0;

  RV_KERNEL double unit(Index i) const { return units != nullptr ? units[i] : 1; }
  RV_KERNEL LocalIndex label(Index i) const { return labels != nullptr ? labels[i] : 0; }

  RV_KERNEL double of_field(Index i) const {
    if (labels == nullptr) return x_largest;
    if (labels[i] == isolated_label) return std::fmin(x_largest, 1 / largest[i]) * unit(i);
    return labels[i] == multiplier_label ? largest_multiplier : largest[labels[i]];
  }
  RV_KERNEL double operator()(Index i) const {
    return std::fmin(x_largest, std::fmax(of_field(i) / unit(i), std::fmin(floor / unit(i), plain_floor)));
  }
};

/// b counts too, since x may still be zero where it should not be. The sums are the largest of all, that of
/// the multipliers, and 1 if any unknown is isolated.
template <class V>
struct FindFieldMaxima {
  using Sum = Sums<Highest<double>, 3>;
  FieldScales scales;
  const V* x;
  const V* b;
  RowWeights weights;

  RV_KERNEL void operator()(Index i, Sum& sum) const {
    const LocalIndex label = scales.labels[i];
    const double size = x != nullptr ? modulus(widen(x[i])) : 0;
    if (label == multiplier_label) sum[1] += {size};
    const double scaled = scales.unit(i) * std::fmax(size, weights(i) * modulus(widen(b[i])));
    sum[0] += {scaled};
    sum[2] += {label == isolated_label ? 1.0 : 0.0};
    if (label >= 0) raise_to(scales.largest + label, scaled);
  }
};

/// An error in an isolated unknown, such as a boundary value, passes into each field whose rows hold it. So
/// its scale is at most that field's, times |aᵢᵢ / aᵢⱼ|.
template <class V>
struct ScaleIsolated {
  using Sum = int;
  Csr<V> matrix;
  const double* roots;
  FieldScales scales;

  RV_KERNEL bool skips(Index row) const { return scales.labels[row] < 0 || scales.of_field(row) == 0; }
  RV_KERNEL LocalIndex load(Index /*row*/, Index k) const { return scales.labels[matrix.columns[k]]; }
  RV_KERNEL void add(Index row, Index k, LocalIndex label, Sum& /*sum*/) const {
    if (label != isolated_label) return;
    raise_to(scales.largest + matrix.columns[k],
             modulus(widen(matrix.values[k])) / roots[row] / roots[row] / scales(row));
  }
  RV_KERNEL static void finish(Index /*row*/, Sum /*sum*/) {}
};

struct ListFieldMaxima {
  FieldScales scales;

  RV_KERNEL double operator()(Index i) const {
    return scales.labels[i] >= 0 ? scales.largest[scales.labels[i]] : 0;
  }
};

/// Gives each field the maxima of its parts on other ranks. Its sum is 1 if any field's rose.
struct TakeGhostMaxima {
  using Sum = Highest<int>;
  const FieldLink* links;
  const double* of_ghosts;
  double* largest;

  RV_KERNEL void operator()(Index k, Sum& has_risen) const {
    has_risen += {raise_to(largest + links[k].label, of_ghosts[links[k].ghost]) ? 1 : 0};
  }
};

/// How many times smaller than x the smallest field is; and 1 if a field is zero. Given r, a field that is
/// zero but has a residual is infinitely small.
template <class V>
struct FindFieldRatio {
  using Sum = Sums<Highest<double>, 2>;
  FieldScales scales;
  const V* r;

  RV_KERNEL void operator()(Index i, Sum& sum) const {
    const bool is_zero = scales.of_field(i) == 0;
    const bool is_open = is_zero && r != nullptr && !(r[i] == V{});
    sum[0] += {is_open   ? std::numeric_limits<double>::infinity()
               : is_zero ? 0
                         : scales.x_largest / scales(i)};
    sum[1] += {is_zero ? 1.0 : 0.0};
  }
};

/// The most that a field with a source of its own is larger than that source.
struct FindGrowth {
  using Sum = Highest<double>;
  ListFieldMaxima sizes;
  const double* sources;

  RV_KERNEL void operator()(Index i, Sum& growth) const {
    growth += {sources[i] > 0 ? sizes(i) / sources[i] : 0};
  }
};

/// The size that each unknown has in the equations that it enters.
template <class V>
struct Envelope {
  FieldScales scales;
  const V* x;

  RV_KERNEL V operator()(Index i) const {
    return scales.label(i) >= 0 ? V(static_cast<RealOf<V>>(scales(i))) : x[i];
  }
};

}  // namespace resolvent::detail
