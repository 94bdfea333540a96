#pragma once

#include "factor/direct/panels.hpp"
#include "sparse/csr.hpp"
#include "vector/operator.hpp"

namespace resolvent::detail {

/// The diagonal entries of a definite matrix all have one sign.
template <class S>
struct IsFirstPivotNegative {
  using Sum = Index;
  Pattern graph;
  const S* values;
  const LocalIndex* order;

  RV_KERNEL void operator()(Index step, Sum& negative) const {
    negative += real(values[find_entry(graph, order[step], order[step])]) < 0 ? 1 : 0;
  }
};

/// Sweeps in single precision take each column in a unit of its own, so that it stays in their range.
struct ColumnUnits {
  Partials<Highest<double>> largest;  ///< With no sums, the unit is 1.

  template <class Team>
  RV_KERNEL double operator()(Team team) const {
    const double size = largest.count > 0 ? largest.total(team).value : 0;
    return size >= std::numeric_limits<double>::min() && std::isfinite(size)
               ? std::scalbn(1.0, std::ilogb(size))
               : 1;
  }
};

template <class V>
struct MeasureRightHandSides {
  static constexpr CpuRole cpu_role = CpuRole::set_up;
  Index size;
  const StepOrigin* origins;
  Columns<const V> in;
  ColumnUnits units;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    units.largest.store(
        team, team.template reduce<Highest<double>>(size, [&](Index step, Highest<double>& most) {
          most += {host::magnitude(in[team.column()][origins[step].index]) * origins[step].scale};
        }));
  }
};

/// Scales b, and puts it in the order of the steps.
template <class V, class S>
struct IntoSteps {
  static constexpr CpuRole cpu_role = CpuRole::set_up;
  Index size;
  const StepOrigin* origins;
  bool conjugates;
  ColumnUnits units;
  Columns<const V> in;
  Columns<S> out;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    const double per_unit = 1 / units(team);
    team.for_each(size, [&](Index step) {
      const auto value =
          static_cast<S>(widen(in[team.column()][origins[step].index]) * origins[step].scale * per_unit);
      out[team.column()][step] = conjugates ? conj(value) : value;
    });
  }
};

template <class V, class S>
struct OutOfSteps {
  static constexpr CpuRole cpu_role = CpuRole::set_up;
  Index size;
  const StepOrigin* origins;
  bool conjugates;
  ColumnUnits units;
  Columns<const S> in;
  Columns<V> out;
  StopFlags stopped;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    if (stopped[team.column()]) return;
    const double unit = units(team);
    team.for_each(size, [&](Index step) {
      const auto value = static_cast<V>(widen(in[team.column()][step]) * unit * origins[step].scale);
      out[team.column()][origins[step].index] = conjugates ? conj(value) : value;
    });
  }
};

}  // namespace resolvent::detail
