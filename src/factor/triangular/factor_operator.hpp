#pragma once

#include "factor/triangular/triangular_solver.hpp"

namespace resolvent::detail {

/// y = M⁻¹x, for M = (D + L) D⁻¹ (D + U). The elimination must outlive it.
template <class V>
class FactorOperator final : public Operator<V> {
 public:
  FactorOperator(Backend& backend, const Pattern& factors, const Elimination& elimination,
                 SparseFormat format, int max_columns);

  const TriangularSolver<V>& lower() const { return lower_; }
  const TriangularSolver<V>& upper() const { return upper_; }

  /// `factors` holds the values of L and U, and `pivots` those of D. Both may go afterwards.
  /// Graphs that hold this operator must then be captured again.
  void set_values(const V* factors, const V* pivots, bool in_single_precision);

  void apply(Columns<const V> x, Columns<V> y, StopFlags stopped) const override;

 private:
  void prepare(const PrepareSweep<V>& kernel, int columns) const;

  TriangularSolver<V> lower_;
  TriangularSolver<V> upper_;
  bool in_place_;
  Buffer<V> reciprocals_;

  Buffer<V> between_sweeps_;
  Buffer<unsigned> tickets_;
};

}  // namespace resolvent::detail
