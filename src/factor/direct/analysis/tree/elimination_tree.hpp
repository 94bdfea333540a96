#pragma once

// The elimination tree in log₂ n rounds, whatever its height. A round halves each interval of steps. A
// connected component of the lower half is a subtree, whose parent is the least step that it is coupled to in
// the upper half: its exit. Eliminating the component moves its other couplings to the exit, and the two
// halves are then independent.

#include "core/in_turn.hpp"
#include "factor/direct/analysis/entries.hpp"
#include "factor/direct/analysis/keys.hpp"
#include "ordering/column_counts.hpp"

namespace resolvent::detail::analysis {

/// Entries below the diagonal, numbered by steps, that have the same factor as the whole graph. Blocks.
EntryList essential_entries(Backend& backend, const Pattern& graph, const LocalIndex* order);

/// The parent of each step.
Buffer<LocalIndex> elimination_parents(Backend& backend, const EntryList& lower, Index steps);

struct NumberSteps {
  const LocalIndex* order;
  LocalIndex* steps;

  RV_KERNEL void operator()(Index step) const { steps[order[step]] = static_cast<LocalIndex>(step); }
};

struct EarlierNeighbour {
  using Fold = Maximum;
  const LocalIndex* steps;

  RV_KERNEL int operator()(LocalIndex row, LocalIndex column, Index /*k*/) const {
    return steps[column] < steps[row] ? steps[column] : int{Fold::neutral};
  }
};

/// An entry would be filled in anyway if an earlier unknown is coupled to both its row and its column. Trying
/// only the column's latest such neighbour removes most entries of a finite-element matrix.
struct EssentialEntry {
  Pattern graph;
  const LocalIndex* order;
  const LocalIndex* steps;
  const LocalIndex* latest_neighbours;  ///< A step for each unknown. It is negative if there is none.
  EntryKeys packing;

  RV_KERNEL bool selects(LocalIndex row, LocalIndex column, Index /*k*/) const {
    if (steps[column] >= steps[row]) return false;
    const LocalIndex latest = latest_neighbours[column];
    return latest < 0 || find_entry(graph, row, order[latest]) == no_entry;
  }
  RV_KERNEL Index key(LocalIndex row, LocalIndex column) const { return packing(steps[row], steps[column]); }
};

struct Components {
  static constexpr LocalIndex no_exit = std::numeric_limits<LocalIndex>::max();
  LocalIndex* links;
  LocalIndex* exits;  ///< Of the roots.

  RV_KERNEL void reset(Index step) const {
    links[step] = static_cast<LocalIndex>(step);
    exits[step] = no_exit;
  }

  RV_KERNEL LocalIndex root_of(LocalIndex step) const { return find_root(links, step); }
  RV_KERNEL void join(LocalIndex one, LocalIndex other) const {
    join_sets(links, one, other, [](LocalIndex step) { return scrambled(step); });
  }
};

struct BeginTree {
  Components components;
  LocalIndex* parents;

  RV_KERNEL void operator()(Index step) const {
    components.reset(step);
    parents[step] = host::no_parent;
  }
};

/// One round, in which a step is in the upper half of its interval if it has the bit `half`.
struct Halving {
  Index half;
  EntryKeys packing;
  Index* edges;
  Components components;
  LocalIndex* parents;
};

/// It first moves the edges that crossed the middle in the round before.
struct JoinLowerHalves : Halving {
  RV_KERNEL void operator()(Index edge) const {
    const LocalIndex later = packing.row(edges[edge]);
    LocalIndex earlier = packing.column(edges[edge]);
    if ((earlier ^ later) >= 2 * half) {
      earlier = parents[earlier];
      edges[edge] = packing(later, earlier);
    }
    if ((later & half) == 0 && earlier != later) components.join(earlier, later);
  }
};

struct FindExits : Halving {
  RV_KERNEL void operator()(Index edge) const {
    const LocalIndex later = packing.row(edges[edge]);
    const LocalIndex earlier = packing.column(edges[edge]);
    if ((earlier ^ later) < half) return;
    LocalIndex* least = components.exits + components.root_of(earlier);
    if (later < load_published(least)) atomic_min(least, later);
  }
};

/// The exit is an ancestor of its whole component. Later rounds find nearer ones, and the last is the parent.
struct TakeExits : Halving {
  Components of_next_round;

  RV_KERNEL void operator()(Index step) const {
    of_next_round.reset(step);
    if ((step & half) != 0) return;
    const LocalIndex ancestor = components.exits[components.root_of(static_cast<LocalIndex>(step))];
    if (ancestor != Components::no_exit) parents[step] = ancestor;
  }
};

}  // namespace resolvent::detail::analysis
