#pragma once

// A crew's sparse factorisation and triangular solves, level by level. They serve LU and ILU(0) alike.

#include "batch/crew.hpp"
#include "batch/schedule.hpp"

namespace resolvent::detail::batch {

/// Two scalars that are loaded together.
template <class V>
struct alignas(sizeof(V) < 8 ? 8 : 16) Pair {
  V first{};
  V second{};

  RV_KERNEL void operator+=(const Pair& other) {
    first += other.first;
    second += other.second;
  }
  RV_KERNEL friend Pair operator*(const Pair& pair, V factor) {
    return {pair.first * factor, pair.second * factor};
  }
  RV_KERNEL friend void subtract_product(Pair& target, V factor, const Pair& pair) {
    subtract_product(target.first, factor, pair.first);
    subtract_product(target.second, factor, pair.second);
  }
};

template <class V>
struct ScheduledFactors {
  const ScheduleView& schedule;
  /// L(i, k) and U(k, i); or on the diagonal the pivot and its inverse.
  Interleaved<Pair<V>> entries;

  RV_KERNEL V inverse_pivot(int k) const { return entries[schedule.steps[k + 1].first_position - 1].second; }

  /// A bad pivot leaves infinities or NaNs.
  RV_KERNEL void factor(Crew& crew, const V* values) const {
    RV_ROLLED
    for (const Level* level = schedule.levels; level < schedule.levels + schedule.level_count; ++level) {
      const int first = level->first_sum;
      const int last = level[1].first_sum;
      const int lanes = crew.lanes_for(last - first, level->mean_terms);
      const auto share = [&](int index, int lane) {
        const EntrySum own = schedule.sums[index];
        const int end = schedule.sums[index + 1].first_term;
        Pair<V> sum;
        if (lane == 0 && own.lower_source != no_source) sum.first = values[own.lower_source];
        if (lane == 0 && own.upper_source != no_source) sum.second = values[own.upper_source];
        RV_UNROLL_BY_4
        for (int k = own.first_term + lane; k < end; k += lanes) {
          const Term term = schedule.terms[k];
          const Pair<V> row = entries[term.own];
          const Pair<V> pivot = entries[term.pivot];
          subtract_product(sum.first, row.first, pivot.second);
          subtract_product(sum.second, pivot.first, row.second);
        }
        return sum;
      };
      crew.each_sum(first, last, lanes, share,
                    [&](int index, const Pair<V>& sum) { entries[schedule.sums[index].position] = sum; });
      crew.sync();
      crew.each(first, last, [&](int index) {
        const int position = schedule.places[index].position;
        const int diagonal = schedule.diagonals[index];
        const V inverse = inverse_of(entries[diagonal].first);
        if (position == diagonal) {
          entries[position].second = inverse;
        } else {
          entries[position].first = entries[position].first * inverse;
        }
      });
      crew.sync();
    }
  }

  /// Takes the right-hand side from `load(equation)`, and gives the solution to `store(step, unknown,
  /// value)`. Y is V or a pair, and y is work.
  template <class Y, class Load, class Store>
  RV_KERNEL void solve(Crew& crew, Interleaved<Y> y, Load load, Store store) const {
    const Step* steps = schedule.steps;
    crew.sync();
    RV_ROLLED
    for (const Level* level = schedule.levels; level < schedule.levels + schedule.level_count; ++level) {
      const int lanes = crew.lanes_for(level[1].first_step - level->first_step, level->mean_row);
      const auto share = [&](int k, int lane) {
        Y sum = lane == 0 ? load(steps[k].equation) : Y{};
        const int diagonal = steps[k + 1].first_position - 1;
        RV_UNROLL_BY_4
        for (int position = steps[k].first_position + lane; position < diagonal; position += lanes)
          subtract_product(sum, entries[position].first, y[schedule.columns[position]]);
        return sum;
      };
      crew.each_sum(level->first_step, level[1].first_step, lanes, share,
                    [&](int k, const Y& sum) { y[k] = sum; });
      crew.sync();
    }
    RV_ROLLED
    for (int index = schedule.level_count - 1; index >= 0; --index) {
      const Level* level = schedule.levels + index;
      const int lanes = crew.lanes_for(level[1].first_step - level->first_step, level->mean_column);
      const auto share = [&](int k, int lane) {
        Y sum = lane == 0 ? y[k] : Y{};
        const V inverse = inverse_pivot(k);
        const int end = steps[k + 1].first_sum;
        RV_UNROLL_BY_4
        for (int own = steps[k].first_sum + 1 + lane; own < end; own += lanes) {
          const EntryPlace place = schedule.places[own];
          subtract_product(sum, entries[place.position].second, y[place.step]);
        }
        return sum * inverse;
      };
      crew.each_sum(level->first_step, level[1].first_step, lanes, share,
                    [&](int k, const Y& sum) { store(k, steps[k].unknown, y[k] = sum); });
      crew.sync();
    }
  }
};

}  // namespace resolvent::detail::batch
