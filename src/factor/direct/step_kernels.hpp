#pragma once

#include "factor/direct/panels.hpp"
#include "vector/operator.hpp"

namespace resolvent::detail {

/// Scales b, and puts it in the order of the steps.
template <class V>
struct IntoSteps {
  Index size;
  const StepOrigin* origins;
  bool conjugates;
  Columns<const V> in;
  Columns<Wide<V>> out;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    team.for_each(size, [&](Index step) {
      const Wide<V> value = widen(in[team.column()][origins[step].index]) * origins[step].scale;
      out[team.column()][step] = conjugates ? conj(value) : value;
    });
  }
};

template <class V>
struct OutOfSteps {
  Index size;
  const StepOrigin* origins;
  bool conjugates;
  Columns<const Wide<V>> in;
  Columns<V> out;
  StopFlags stopped;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    if (stopped[team.column()]) return;
    team.for_each(size, [&](Index step) {
      const auto value = static_cast<V>(in[team.column()][step] * origins[step].scale);
      out[team.column()][origins[step].index] = conjugates ? conj(value) : value;
    });
  }
};

}  // namespace resolvent::detail
