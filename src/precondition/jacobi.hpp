#pragma once

#include "core/buffer.hpp"
#include "factor/approximate_inverse.hpp"

namespace resolvent::detail {

/// M = diag(A), with 1 in place of a zero. Its moduli are definite whatever A is.
template <class V>
class Jacobi final : public Operator<V>, public ApproximateInverse<V> {
 public:
  Jacobi(Backend& backend, Index rows, bool takes_moduli = false)
      : Operator<V>(backend, rows), divisors_(backend, rows), takes_moduli_(takes_moduli) {}

  /// From device memory.
  void set_diagonal(const V* diagonal);
  void set_values(const Csr<V>& matrix) override;
  const Operator<V>& inverse() const override { return *this; }
  bool updates_in_place() const override { return true; }
  void apply(Columns<const V> x, Columns<V> y, StopFlags stopped) const override;
  const V* divisors() const override { return divisors_.data(); }

 private:
  Buffer<V> divisors_;
  bool takes_moduli_;
};

template <class V>
struct OneForZero {
  const V* diagonal;
  bool takes_moduli;

  RV_KERNEL V operator()(Index i) const {
    const V entry = diagonal[i];
    return entry == V{} ? V{1} : takes_moduli ? V{modulus(entry)} : entry;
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
