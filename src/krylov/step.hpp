#pragma once

// One fused kernel of a short recurrence: finish the last reduction, advance the scalars, update the vectors.
//
// A Rule has
//   static bool advance(State&, Dots)             the scalar formulas; false if the vectors must be left
//   alone void operator()(const State&, Entry)          the vector formulas, for one entry; or void
//   operator()(const State&, Entry, Dots&)   the same, with the next reduction
// and its `name`, `order`, and the `passes` over vectors and `multiply_adds` that it takes for each entry.

#include "krylov/progress.hpp"
#include "vector/operator.hpp"

namespace resolvent::detail {

struct Entry {
  Index row;
  Index at;  ///< Its place in a work vector: the row, past the columns before.
};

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

/// Every team adds up the partial sums and advances the scalars for itself, to the same bits, which saves a
/// launch. So that none reads what another has written, the new state goes to a second slot.
template <class V, class Rule>
struct Step {
  using State = typename Rule::State;
  static constexpr int occupancy = is_complex<V> ? 4 : 6;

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
    const Dots<V> dots = input.total(team);
    const bool was_running = state.running();
    const bool updates_vectors = was_running && Rule::advance(state, dots);
    if (team.index() == 0 && team.leads()) {
      after[column] = state;
      if (was_running && !state.running()) outcomes[column] = state;
    }
    if (!updates_vectors) return;

    const Index first = column * stride;
    if constexpr (std::is_invocable_v<Rule, State, Entry>) {
      team.for_each(
          rows,
          [&](Index row) {
            rule(state, {row, first + row});
          },
          Rule::order);
    } else {
      const auto sum = team.template reduce<Dots<V>>(
          rows,
          [&](Index row, Dots<V>& own) {
            rule(state, {row, first + row}, own);
          },
          Rule::order);
      Partials<Dots<V>>{output, team.count()}.store(team, sum);
    }
  }
};

}  // namespace resolvent::detail
