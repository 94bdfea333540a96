#pragma once

// Gives each row a label that follows from those of the earlier rows that it depends on: its level, or its
// colour.

#include "core/in_turn.hpp"
#include "sparse/csr.hpp"

namespace resolvent::detail {

/// Labels are kept plus 1, so that zeroed memory means "not yet". A Rule has the `row(position)`, the
/// `end(row)` of its dependencies in the `pattern`, and an accumulator `Seen` with `add(label)` and
/// `label()`.
template <class Rule>
struct LabelRows {
  static constexpr int occupancy = 4;
  Rule rule;
  int* labels;

  struct Lane {
    Index row = -1;  ///< Until it is done.
    Index next = 0;
    Index end = 0;
    typename Rule::Seen seen;
  };

  /// A lane may depend on another of its warp, so none waits on its own: each round gets as far as it can.
  template <class Warp>
  RV_KERNEL void operator()(Warp warp, int /*column*/, Index slice) const {
    auto lanes = warp.template per_lane<Lane>();
    warp.each([&](int lane) {
      if (slice * warp_size + lane >= rule.pattern.rows) return;
      const Index row = rule.row(slice * warp_size + lane);
      lanes[lane] = {row, rule.pattern.begin(row), rule.end(row), {}};
    });
    keep_trying([&] { return warp.ballot([&](int lane) { return advance(lanes[lane]); }) == all_lanes; },
                Pause::yes);
  }

  RV_KERNEL bool advance(Lane& own) const {
    if (own.row < 0) return true;
    for (; own.next < own.end; ++own.next) {
      const int stored = load_published(labels + rule.pattern.columns[own.next]);
      if (stored == 0) return false;
      own.seen.add(stored - 1);
    }
    publish(labels + own.row, own.seen.label() + 1);
    own.row = -1;
    return true;
  }
};

}  // namespace resolvent::detail
