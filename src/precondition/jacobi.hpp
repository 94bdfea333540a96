#pragma once

#include "core/buffer.hpp"
#include "factor/approximate_inverse.hpp"

namespace resolvent::detail {

/// M = diag(A), with 1 in place of a zero.
template <class V>
class Jacobi final : public Operator<V>, public ApproximateInverse<V> {
 public:
  Jacobi(Backend& backend, Index rows) : Operator<V>(backend, rows), divisors_(backend, rows) {}

  /// From device memory.
  void set_diagonal(const V* diagonal);
  void set_values(const Csr<V>& matrix) override;
  const Operator<V>& inverse() const override { return *this; }
  bool updates_in_place() const override { return true; }
  void apply(Columns<const V> x, Columns<V> y, StopFlags stopped) const override;
  const V* divisors() const override { return divisors_.data(); }

 private:
  Buffer<V> divisors_;
};

template <class V>
struct OneForZero {
  const V* diagonal;
  RV_KERNEL V operator()(Index i) const { return diagonal[i] == V{} ? V{1} : diagonal[i]; }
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
