#pragma once

#include "sparse/split/joined_rows.hpp"

namespace resolvent::detail {

/// M = diag(A), with 1 in place of a zero. Its moduli are definite whatever A is; among them a zero
/// becomes Σⱼ |aᵢⱼ|² / |aⱼⱼ|, the diagonal of a saddle point's Schur complement, which scales as that row
/// does.
template <class V>
class Jacobi final : public Operator<V> {
 public:
  Jacobi(Backend& backend, Index rows, bool takes_moduli = false)
      : Operator<V>(backend, rows),
        divisors_(backend, std::max<Index>(rows, 1)),  // It is folded in on a rank with no rows too.

        takes_moduli_(takes_moduli) {}

  /// From a diagonal in device memory. Only the moduli need the matrix, and a diagonal entry for each column.
  void set_diagonal(const V* diagonal, const Csr<V>& matrix = {});
  /// Makes this the adjoint of another.
  void set_conjugate_of(const Jacobi& other);
  void apply(Columns<const V> x, Columns<V> y, StopFlags stopped) const override;
  const V* divisors() const override { return divisors_.data(); }

 private:
  Buffer<V> divisors_;

  bool takes_moduli_;
};

template <class V>
struct OneForZero {
  const V* diagonal;

  RV_KERNEL V operator()(Index i) const { return diagonal[i] == V{} ? V{1} : diagonal[i]; }
};

template <class V>
struct DefiniteDiagonal {
  Csr<V> matrix;
  const V* diagonal;

  RV_KERNEL V operator()(Index row) const {
    if (!(diagonal[row] == V{})) return V{modulus(diagonal[row])};
    RealOf<V> sum = 0;
    for (Index k = matrix.begin(row), end = matrix.end(row); k < end; ++k) {
      const RealOf<V> size = modulus(matrix.values[k]);
      const RealOf<V> pivot = modulus(diagonal[matrix.columns[k]]);
      sum += pivot > 0 ? size * (size / pivot) : 0;
    }
    return V{sum >= std::numeric_limits<RealOf<V>>::min() && is_finite(sum) ? sum : 1};
  }
};

template <class V>
struct DivideColumns {
  static constexpr int occupancy = 4;
  Index rows;
  const V* divisors;
  Columns<const V> x;
  Columns<V> y;
  StopFlags stopped;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    if (stopped[team.column()]) return;
    team.for_each(rows, [&](Index i) { y[team.column()][i] = x[team.column()][i] / divisors[i]; });
  }
};

}  // namespace resolvent::detail
