#pragma once

#include "sparse/for_each_row.hpp"

namespace resolvent::detail {

/// A diagonal matrix: the identity, the factors, or their moduli.
template <class L>
struct DiagonalFactor {
  const L* factors = nullptr;
  bool has_signs = true;

  RV_KERNEL Wide<L> operator[](Index i) const {
    if (factors == nullptr) return 1;
    return has_signs ? widen(factors[i]) : Wide<L>{modulus(widen(factors[i]))};
  }
};

/// A level's matrix is S = unit F A |F|, for the A that is stored. Only on the finest level does it differ.
template <class L>
struct LevelScaling {
  const L* factors = nullptr;
  double unit = 1;

  DiagonalFactor<L> left() const { return {factors, true}; }
  DiagonalFactor<L> right() const { return {factors, false}; }
};

/// The values of unit × left × matrix × right, in another scalar.
template <class From, class To, class L>
struct Rescale {
  using Sum = NoResult;
  Csr<From> matrix;
  double unit;
  DiagonalFactor<L> left;
  DiagonalFactor<L> right;
  To* values;

  RV_KERNEL static bool skips(Index /*row*/) { return false; }
  RV_KERNEL Wide<L> load(Index /*row*/, Index k) const {
    const Wide<L> value = unit * widen(matrix.values[k]);
    return right.factors != nullptr ? value * right[matrix.columns[k]] : value;
  }
  RV_KERNEL void add(Index row, Index k, Wide<L> value, Sum& /*sum*/) const {
    values[k] = static_cast<To>(left[row] * value);
  }
  RV_KERNEL static void finish(Index /*row*/, Sum /*sum*/) {}
};

}  // namespace resolvent::detail
