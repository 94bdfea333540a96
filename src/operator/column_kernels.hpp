#pragma once

// Passes over panels of columns, for operators that are made of others.

#include "vector/operator.hpp"

namespace resolvent::detail {

/// out = in, or its conjugate. `out` may be `in`.
template <class V>
struct CopyOrConjugate {
  Index rows;
  Columns<const V> in;
  Columns<V> out;
  bool conjugates;
  StopFlags stopped{};

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    if (stopped[team.column()]) return;
    team.for_each(rows, [&](Index i) {
      const V value = in[team.column()][i];
      out[team.column()][i] = conjugates ? conj(value) : value;
    });
  }
};

/// out = x + sign × y. `out` may be either.
template <class V>
struct AddColumns {
  Index rows;
  Columns<const V> x;
  RealOf<V> sign;
  Columns<const V> y;
  Columns<V> out;
  StopFlags stopped;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    const int column = team.column();
    if (stopped[column]) return;
    team.generate(rows, out[column], [&](Index i) { return x[column][i] + sign * y[column][i]; });
  }
};

/// The listed entries of x.
template <class V>
struct ListedEntries {
  const V* x;
  const LocalIndex* list;

  RV_KERNEL V operator()(Index i) const { return x[list[i]]; }
};

/// The modulus, with infinity for a NaN, which a maximum would drop.
template <class V>
RV_KERNEL double size_of(V value) {
  return is_finite(value) ? modulus(widen(value)) : std::numeric_limits<double>::infinity();
}

template <class V>
struct FindLargestModulus {
  using Sum = Highest<double>;
  const V* x;

  RV_KERNEL void operator()(Index i, Sum& largest) const { largest += {size_of(x[i])}; }
};

template <class V>
void copy_or_conjugate(Backend& backend, const CopyOrConjugate<V>& kernel);

template <class V>
void add_columns(Backend& backend, const AddColumns<V>& kernel);

/// r = b − A x
template <class V>
void find_residuals(const Operator<V>& matrix, Columns<const V> b, Columns<const V> x, Columns<V> r,
                    StopFlags stopped) {
  matrix.apply(x, r, stopped);
  add_columns<V>(matrix.backend(), {matrix.rows(), b, -1, r, r, stopped});
}

}  // namespace resolvent::detail
