#pragma once

#include <optional>

#include "factor/triangular/sweep_kernels.hpp"

namespace resolvent::detail {

/// One of the two unit triangular systems, I + D⁻¹L or I + D⁻¹U: analysed once, and then given values.
template <class V>
class TriangularSolver {
 public:
  TriangularSolver(Backend& backend, const Pattern& factors, const Elimination& elimination, Sweep sweep,
                   SparseFormat format);

  const TrianglePattern& pattern() const { return pattern_; }
  /// An accelerator always has one.
  const Schedule& schedule() const { return *schedule_; }
  bool can_solve_in_place() const { return !schedule_ || !level_starts_.empty(); }

  void set_values(const V* factors, const V* pivots, bool in_single_precision);

  /// With a launch for each level; or, on a CPU where those are small, with one thread.
  void solve_in_place(Columns<V> x, StopFlags stopped) const;
  /// `out` must be pending, and the tickets zero.
  void solve_in_turn(Columns<const V> in, Columns<V> out, unsigned* tickets, StopFlags stopped) const;

  Cost cost(int columns) const;

 private:
  template <class Launch>
  void with_rows(Launch launch) const;

  Backend& backend_;
  TrianglePattern pattern_;
  std::optional<Schedule> schedule_;   // None where one thread of the CPU does the whole sweep.
  std::optional<SweepLayout> layout_;  // None for CSR.
  std::vector<Index> level_starts_;
  LocalIndex first_row_ = 0;
  Buffer<V> values_;
  Buffer<Single<V>> single_values_;  // Only one of the two is in use.
};

}  // namespace resolvent::detail
