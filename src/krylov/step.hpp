#pragma once

// One fused kernel of a short recurrence: finish the last reduction, advance the scalars, update the vectors.
//
// A Rule has its scalar formulas, `advance(state, dots)`, which returns false if the vectors must be left
// alone; its inputs for one entry, `load(entry)`; and its vector formulas, `rule(state, entry, inputs, sum)`,
// whose Sum is the next reduction or NoSum. It also says its `name`, its `order`, and the `passes` over
// vectors and `multiply_adds` that it takes for each entry. If it has `settle(state)`, that is asked in place
// of `advance` once the column has stopped.

#include "krylov/progress.hpp"
#include "vector/operator.hpp"

namespace resolvent::detail {

struct Entry {
  Index row;
  Index at;  ///< Its place in a work vector: the row, past the columns before.
};

struct NoSum {};

/// A preconditioner M that is folded into a method's kernels: a diagonal, or, with no divisors, the identity.
template <class V>
struct Folded {
  const V* divisors = nullptr;

  RV_KERNEL V divisor(Entry entry) const { return divisors != nullptr ? divisors[entry.row] : V{}; }
  RV_KERNEL V times(V divisor, V value) const { return divisors != nullptr ? divisor * value : value; }
  RV_KERNEL V solve(V divisor, V value) const { return divisors != nullptr ? value / divisor : value; }

  /// out = M⁻¹ value, where that is not the value itself.
  RV_KERNEL void store_solved(V* out, V divisor, V value) const {
    if (divisors != nullptr) *out = value / divisor;
  }
};

template <class Rule>
concept Settles = requires(typename Rule::State state) {
  Rule::settle(state);
};

/// A rule that would spill registers at 4 has a lower `occupancy` of its own.
template <class Rule>
inline constexpr int step_occupancy = std::min(4, occupancy<Rule>);

/// Every team adds up the partial sums and advances the scalars for itself, to the same bits, which saves a
/// launch. So that none reads what another has written, the new state goes to a second slot.
template <class V, class Rule>
struct Step {
  using State = typename Rule::State;
  static constexpr int occupancy = step_occupancy<Rule>;
  static constexpr int bytes_in_flight = 80;  ///< For each thread. More would spill registers.
  static constexpr int batch = std::max<int>(1, bytes_in_flight / sizeof(typename Rule::Inputs));

  Rule rule;
  Index rows;
  Index stride;
  const State* before;
  State* after;
  Progress* outcomes;
  Partials<Dots<V>> input;
  Dots<V>* output;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    const int column = team.column();
    State state = before[column];
    const auto advance = [&] {
      const Dots<V> dots = input.total(team);
      const bool was_running = state.running();
      bool updates_vectors = was_running && Rule::advance(state, dots);
      if constexpr (Settles<Rule>) {
        if (!was_running) updates_vectors = Rule::settle(state);
      }
      if (team.index() == 0 && team.leads() && after != before) {
        after[column] = state;
        if (was_running && !state.running()) outcomes[column] = state;
      }
      return updates_vectors;
    };
    const auto entry = [first = column * stride](Index row) { return Entry{row, first + row}; };
    typename Rule::Sum sum;
    [[maybe_unused]] const bool updated = team.template sweep<batch>(
        static_cast<int>(rows), Rule::order, sum, [&](Index row) { return rule.load(entry(row)); }, advance,
        [&](Index row, const auto& inputs, auto& own) { rule(state, entry(row), inputs, own); });
    if constexpr (!std::is_same_v<typename Rule::Sum, NoSum>) {
      if (updated) Partials<Dots<V>>{output, team.count()}.store(team, team.sum(sum));
    }
  }
};

/// A step with no vectors, by one team and in place. It lets a column stop before an operator is applied.
template <class V, class Rule>
struct Decision {
  using State = typename Rule::State;
  static constexpr int occupancy = 1;

  State* states;
  Progress* outcomes;
  Partials<Dots<V>> input;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    State state = states[team.column()];
    const Dots<V> dots = input.total(team);
    if (!state.running() || !team.leads()) return;
    Rule::advance(state, dots);
    states[team.column()] = state;
    if (!state.running()) outcomes[team.column()] = state;
  }
};

}  // namespace resolvent::detail
