#pragma once

#include "core/launch.hpp"
#include "krylov/method.hpp"

namespace resolvent::detail {

/// A method whose iteration is a fixed round of Steps, with operators between them. Each step reads the state
/// from one slot of a ring and writes the next, so that an iteration ends in the slot where it began.
template <class V, class State>
class Recurrence : public KrylovMethod<V> {
 protected:
  Recurrence(const System<V>& system, int work_vectors, int steps_per_iteration)
      : KrylovMethod<V>(system, work_vectors),
        slots_(steps_per_iteration),
        states_(this->backend(), Index{slots_} * system.columns) {}

  /// One step must follow, before the first iteration.
  void begin_state() {
    slot_ = slots_ - 1;
    for_each(this->backend(), this->columns(), BeginState<State>{this->outcomes(), states()});
  }

  /// As the latest step left them.
  StopFlags stopped() const { return this->stop_flags(states()); }

  template <class Rule>
  Partials<Dots<V>> step(Partials<Dots<V>> input, const Rule& rule) {
    using Kernel = Step<V, Rule>;
    Backend& backend = this->backend();
    const Timed timed(backend, Rule::name, this->cost(Rule::multiply_adds, rule.passes()));
    const State* before = states();
    slot_ = (slot_ + 1) % slots_;
    const int teams = backend.teams(this->rows(), Kernel::occupancy);
    launch_teams(backend, {teams, this->columns()},
                 Kernel{rule, this->rows(), this->stride(), before, states(), this->outcomes(), input,
                        this->step_sums()});
    return {this->step_sums(), teams};
  }

 private:
  State* states() const { return states_.data() + slot_ * this->columns(); }

  int slots_;
  int slot_ = 0;
  Buffer<State> states_;
};

}  // namespace resolvent::detail
