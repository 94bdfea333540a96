#pragma once

#include "sparse/csr.hpp"

namespace resolvent::detail {

/// What one pass over A, b and x tells of why A x is not b.
template <class V>
struct RowSymptoms {
  SumOfSquares rhs;
  SumOfSquares terms;        ///< |A||x|
  SumOfSquares unreachable;  ///< b, in the rows where A is zero.
  Wide<V> rhs_total{};
  Index unbalanced = 0;  ///< The rows that do not add up to zero.
  FirstIndex not_finite;
  FirstIndex zero_row;  ///< Where b is not.

  RV_KERNEL RowSymptoms& operator+=(const RowSymptoms& other) {
    rhs += other.rhs;
    terms += other.terms;
    unreachable += other.unreachable;
    rhs_total += other.rhs_total;
    unbalanced += other.unbalanced;
    not_finite += other.not_finite;
    zero_row += other.zero_row;
    return *this;
  }
};

template <class V>
struct ExamineRows {
  static constexpr int occupancy = 2;
  using Sum = RowSymptoms<V>;

  Csr<V> matrix;
  const V* b;
  const V* x;

  RV_KERNEL void operator()(Index row, Sum& found) const {
    Wide<V> total{};
    double size = 0;
    double terms = 0;
    for (Index k = matrix.begin(row), end = matrix.end(row); k < end; ++k) {
      const Wide<V> value = widen(matrix.values[k]);
      found.not_finite.note(row, !is_finite(value));
      total += value;
      size += modulus(value);
      terms += modulus(value) * modulus(widen(x[matrix.columns[k]]));
    }
    found.rhs.add(b[row]);
    found.terms.add(terms);
    found.unreachable.add(size == 0 ? b[row] : V{});
    found.rhs_total += widen(b[row]);
    found.unbalanced += modulus(total) <= 4 * epsilon<V> * size ? 0 : 1;
    found.zero_row.note(row, size == 0 && !(b[row] == V{}));
  }
};

/// uᴴv, with the sum of its terms' squares.
template <class V>
struct MeasureOverlap {
  using Sum = Dots<V>;
  const V* u;
  const V* v;

  RV_KERNEL void operator()(Index i, Sum& sum) const {
    const Wide<V> term = conj(widen(u[i])) * widen(v[i]);
    sum += Sum{term, abs_squared(term)};
  }
};

}  // namespace resolvent::detail
