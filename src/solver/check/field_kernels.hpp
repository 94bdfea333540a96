#pragma once

#include "core/in_turn.hpp"
#include "krylov/steering.hpp"
#include "sparse/csr.hpp"

namespace resolvent::detail {

/// Two entries are of comparable size if neither is below this share of the other.
inline constexpr double comparable_share = 0x1p-12;

/// An unknown's label is the least index in its field, or one of these.
inline constexpr LocalIndex multiplier_label = -1;  ///< Its diagonal entry is negligible, as a pressure's is.
inline constexpr LocalIndex isolated_label = -2;    ///< Its row is all but its diagonal, as a penalty row is.

/// Replaces a word that holds what is expected, and returns what it held.
template <class Word>
RV_KERNEL Word exchange_if(Word* word, Word expected, Word value) {
#ifdef RV_ON_GPU
  return atomicCAS(word, expected, value);
#else
  __atomic_compare_exchange_n(word, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return expected;
#endif
}

/// A maximum does not depend on the order in which threads arrive. Returns whether it rose.
RV_KERNEL bool raise_to(double* maximum, double value) {
  using Bits = unsigned long long;
  for (double seen = load_published(maximum); value > seen;) {
    Bits expected = 0;
    Bits wanted = 0;
    memcpy(&expected, &seen, sizeof seen);
    memcpy(&wanted, &value, sizeof value);
    const Bits held = exchange_if(reinterpret_cast<Bits*>(maximum), expected, wanted);
    if (held == expected) return true;
    memcpy(&seen, &held, sizeof seen);
  }
  return false;
}

/// Disjoint sets that many threads join at once (Jaiganesh and Burtscher, HPDC 2018). A root is the least of
/// its set, so the result does not depend on their order.
struct DisjointSets {
  LocalIndex* parents;
  LocalIndex* has_company;

  RV_KERNEL LocalIndex root_of(LocalIndex member) const {
    LocalIndex parent = load_published(parents + member);
    for (LocalIndex next = 0; parent != (next = load_published(parents + parent)); parent = next) {
      publish(parents + member, next);
      member = parent;
    }
    return parent;
  }

  RV_KERNEL void join(LocalIndex one, LocalIndex other) const {
    while ((one = root_of(one)) != (other = root_of(other))) {
      const LocalIndex low = std::min(one, other);
      const LocalIndex high = std::max(one, other);
      if (exchange_if(parents + high, high, low) != high) continue;
      publish(has_company + low, 1);
      return;
    }
  }
};

struct BeginSets {
  DisjointSets sets;

  RV_KERNEL void operator()(Index i) const {
    sets.parents[i] = static_cast<LocalIndex>(i);
    sets.has_company[i] = 0;
  }
};

/// √|aᵢᵢ|, or 0 for a multiplier.
template <class V>
struct RootOfDiagonal {
  const V* diagonal;
  RowWeights weights;
  bool is_definite;

  RV_KERNEL double operator()(Index row) const {
    const double size = modulus(widen(diagonal[row]));
    return is_definite || size * weights(row) >= comparable_share ? std::sqrt(size) : 0;
  }
};

/// Joins the unknowns of each entry that is comparable with its row's diagonal entry. A definite matrix is
/// scaled to a unit diagonal first.
template <class V>
struct JoinFields {
  using Sum = int;
  Csr<V> block;
  LocalIndex first_column;
  const double* roots;
  bool is_definite;
  DisjointSets sets;

  RV_KERNEL bool skips(Index row) const { return roots[row] == 0; }

  /// The column to join, or none.
  RV_KERNEL LocalIndex load(Index row, Index k) const {
    const LocalIndex column = first_column + block.columns[k];
    const double other = roots[column];
    const double scale = roots[row] * (is_definite ? other : roots[row]);
    const bool joins = other > 0 && modulus(widen(block.values[k])) >= comparable_share * scale;
    return joins && (is_definite ? column < row || first_column > 0 : column != row) ? column : -1;
  }

  RV_KERNEL void add(Index row, Index /*k*/, LocalIndex column, Sum& /*sum*/) const {
    if (column >= 0) sets.join(static_cast<LocalIndex>(row), column);
  }
  RV_KERNEL static void finish(Index /*row*/, Sum /*sum*/) {}
};

struct LabelFields {
  DisjointSets sets;
  const double* roots;

  RV_KERNEL LocalIndex operator()(Index i) const {
    const LocalIndex root = sets.root_of(static_cast<LocalIndex>(i));
    return roots[i] == 0 ? multiplier_label : sets.has_company[root] != 0 ? root : isolated_label;
  }
};

/// For each unknown, the size against which its error counts: the largest entry of its field.
struct FieldScales {
  double x_largest = 0;
  const LocalIndex* labels = nullptr;  ///< With none, all unknowns are one field.
  const double* units = nullptr;  ///< What each entry is multiplied by before it is compared, if anything.
  double* largest = nullptr;      ///< By label, in those units.
  double largest_multiplier = 0;
  double floor = 0;  ///< Below it, in those units, a field counts as zero.

  RV_KERNEL double unit(Index i) const { return units != nullptr ? units[i] : 1; }
  RV_KERNEL LocalIndex label(Index i) const { return labels != nullptr ? labels[i] : 0; }

  RV_KERNEL double of_field(Index i) const {
    if (labels == nullptr || labels[i] == isolated_label) return x_largest * unit(i);
    return labels[i] == multiplier_label ? largest_multiplier : largest[labels[i]];
  }
  RV_KERNEL double operator()(Index i) const {
    return std::fmin(x_largest, std::fmax(of_field(i), floor) / unit(i));
  }
};

/// b counts too, since x may still be zero where it should not be. The sums are the largest of all, and of
/// the multipliers.
template <class V>
struct FindFieldMaxima {
  using Sum = Sums<Highest<double>, 2>;
  FieldScales scales;
  const V* x;
  const V* b;
  RowWeights weights;

  RV_KERNEL void operator()(Index i, Sum& sum) const {
    const LocalIndex label = scales.labels[i];
    const double size = modulus(widen(x[i]));
    if (label == multiplier_label) sum[1] += {size};
    const double scaled = scales.unit(i) * std::fmax(size, weights(i) * modulus(widen(b[i])));
    sum[0] += {scaled};
    if (label >= 0) raise_to(scales.largest + label, scaled);
  }
};

struct ListFieldMaxima {
  FieldScales scales;

  RV_KERNEL double operator()(Index i) const {
    return scales.labels[i] >= 0 ? scales.largest[scales.labels[i]] : 0;
  }
};

/// Takes the maxima that the ghosts' owners know. Its sum is 1 if any field's rose.
struct TakeGhostMaxima {
  using Sum = Highest<int>;
  const LocalIndex* labels;
  const double* maxima;
  double* largest;

  RV_KERNEL void operator()(Index ghost, Sum& has_risen) const {
    has_risen += {labels[ghost] >= 0 && raise_to(largest + labels[ghost], maxima[ghost]) ? 1 : 0};
  }
};

/// How many times smaller than x the smallest field is that is not zero.
struct FindFieldRatio {
  using Sum = Highest<double>;
  FieldScales scales;

  RV_KERNEL void operator()(Index i, Sum& ratio) const {
    if (scales.of_field(i) > 0) ratio += {scales.x_largest / scales(i)};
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
