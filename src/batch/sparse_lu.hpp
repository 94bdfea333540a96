#pragma once

// Sparse LU with the same pivots for all systems, with refinement and the check, in one kernel. A system
// that needs other pivots fails the check, and is left to a later attempt.

#include "backend/grid.hpp"
#include "batch/scheduled_factors.hpp"
#include "batch/sparse_rows.hpp"

namespace resolvent::detail::batch {

template <class V>
struct SparseLu {
  using R = RealOf<V>;
  static constexpr CpuRole cpu_role = CpuRole::simulation;
  static constexpr int max_threads = 1024;
  static constexpr int occupancy = 1;

  Systems<V> systems;
  RowsView rows;
  ScheduleView schedule;
  int shift;  ///< A team has 2^shift systems.
  Workspace workspace;
  Placed factors;
  Placed pairs;
  Placed x;
  Placed residual;
  Placed norms;
  Placed probe;

  RV_KERNEL void operator()(const SizedTeam& team) const {
    Crew::in_team(team, shift, [&](Crew& crew, int member) {
      for (Index first = Index{team.index} << shift; first < systems.count;
           first += Index{team.count} << shift) {
        // A crew with no system of its own repeats the last, and writes nothing.
        const int system = systems.system(lesser<Index>(first + member, systems.count - 1));
        const bool writes = first + member < systems.count;
        const System own{rows,
                         systems.rows,
                         systems.matrix(system),
                         at<V>(team, x, member),
                         at<V>(team, residual, member),
                         at<R>(team, norms, member),
                         at<R>(team, probe, member)};
        const ScheduledFactors<V> lu{schedule, at<Pair<V>>(team, factors, member)};
        crew.each(0, own.n, [&](int i) {
          R norm = 0;
          rows.along(i, [&](int place) { norm += size_of(own.values[rows.sources[place]]); });
          own.norms[i] = norm;
        });
        lu.factor(crew, own.values);
        Ending ending = Ending::none();
        for (int column = 0; column < systems.columns; ++column) {
          ending += refine(crew, own, lu, at<Pair<V>>(team, pairs, member), systems.rhs(system, column));
          if (writes) crew.each(0, own.n, [&](int i) { systems.solution(system, column).set(i, own.x[i]); });
        }
        if (writes && crew.leads()) systems.record(system, ending, Method::preonly, Preconditioner::lu);
      }
    });
  }

 private:
  using System = SparseSystem<V, Interleaved<V>, Interleaved<R>>;

  template <class Item>
  RV_KERNEL Interleaved<Item> at(const SizedTeam& team, Placed place, int member) const {
    return {workspace.at<Item>(team, place) + member, shift};
  }

  /// The probe is solved for beside x. A small pivot raises it, since the factors may then be far from A.
  RV_KERNEL Ending refine(Crew& crew, const System& own, const ScheduledFactors<V>& lu,
                          Interleaved<Pair<V>> work, const Column<const V>& b) const {
    constexpr int most_solves = 4;
    const double unit = largest_entry(crew, own.n, b).unit();
    Ending ending = Ending::none();
    double before = 2;
    bool goes_on = true;
    RV_ROLLED
    for (int solves = 1; solves <= most_solves && crew.any(goes_on); ++solves) {
      const auto load = [&](int i) {
        return Pair<V>{solves == 1 ? b[i] : own.residual[i], V(random_entry(i) * own.norms[i])};
      };
      lu.solve(crew, work, load, [&](int k, int j, const Pair<V>& found) {
        if (solves == 1) {
          own.x[j] = found.first;
          own.probe[j] = greater(size_of(found.second),
                                 own.norms[schedule.steps[k].equation] * size_of(lu.inverse_pivot(k)));
        } else if (goes_on) {
          own.x[j] += found.first;
        }
      });
      const Measures<V> found = own.measure(crew, b, unit);
      if (!goes_on) continue;
      ending = ending_with_factors<V>(judge(found, unit, systems.tolerances), solves);
      const double after = found.backward_error.value();
      goes_on = after > rounding_level * epsilon<V> && after <= before / 2;
      before = after;
    }
    return ending;
  }
};

}  // namespace resolvent::detail::batch
