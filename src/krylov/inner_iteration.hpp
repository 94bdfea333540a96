#pragma once

#include "krylov/inner_kernels.hpp"
#include "krylov/workspace.hpp"
#include "operator/interruption.hpp"

namespace resolvent::detail {

/// A Krylov solve from zero, as an approximate inverse. It goes by the method's own estimate of the residual,
/// and it is no failure if it stops short: the outer solve is the one that is checked.
///
/// Norms, goals and restarts stay on the device. With a low limit on iterations, all of them are put on the
/// stream at once, so that a graph can hold the solve; those after a column's stop do nothing. Otherwise the
/// host follows the run, and waits for it.
template <class V>
class InnerIteration final : public Operator<V> {
 public:
  /// Lines that the options ask to be printed carry the prefix. Once the interruption is raised, a solve
  /// that the host follows makes one iteration, until the outer one stops.
  InnerIteration(IterationPlan<V> plan, std::string prefix, Interruption& interruption);

  void apply(Columns<const V> b, Columns<V> x, StopFlags stopped) const override;
  int launches() const override;
  bool can_be_captured() const override { return is_enqueued_whole_ && method().can_be_captured(); }

  bool outlives_values() const { return method().outlives_values(); }
  /// The method's settings, and how it is run.
  std::string describe() const;

 private:
  KrylovMethod<V>& method() const { return workspace_.method(); }
  void begin_run(Columns<const V> b, Columns<const V> x, bool is_first, Index limit, StopFlags stopped) const;
  bool run_and_wait(int columns) const;
  bool is_interrupted() const {
    return interruption_.is_watched() && this->ranks().any(interruption_.poll());
  }
  void print_progress(int columns, bool has_ended) const;

  const Operator<V>& matrix_;
  NullSpaces<V> null_spaces_;
  SolverOptions options_;
  std::string prefix_;
  Interruption& interruption_;
  bool is_enqueued_whole_;
  Workspace<V> workspace_;
  Buffer<InnerState> states_;
  Buffer<SumOfSquares> partials_;
  GlobalSums global_sums_;
};

}  // namespace resolvent::detail
