#include "factor/direct/device_analysis/scaling/matching.hpp"

#include "factor/direct/scaling.hpp"
#include "factor/launch.hpp"
#include "ordering/graph.hpp"
#include "ordering/refusals.hpp"

namespace resolvent::detail::analysis {

namespace {

template <class S>
class MatchingSearch {
 public:
  MatchingSearch(Backend& backend, const GraphValues<S>& matrix, const MatchingView& matching,
                 const FactorWatch& watch)
      : backend_(backend), matrix_(matrix), matching_(matching), watch_(watch) {}

  /// Returns whether every row is matched and scaled. If not, the matching and its tight duals are a valid
  /// start for the host.
  bool run(const int* diagonals) {
    shift_to_largest_entries();
    Index free = match_greedily(diagonals);
    for (int radius = 0; free > 0;) {
      if (radius > greatest_radius || !grow_trees(radius)) return false;
      each_item(backend_, rows_, TightenTrees{matching_, radius});
      const Index paths = sum_of_items(backend_, rows_, AugmentPaths{matching_});
      if (paths * stalled_below < free) radius = std::max(2 * radius, least_radius);
      free -= paths;
    }
    return until_settled(RaiseRows{matching_}, LowerColumns<S>{matrix_, matching_});
  }

 private:
  /// A step has stalled if it matches fewer than one in so many of the free rows.
  static constexpr Index stalled_below = 4;
  /// The trees reach no farther than a radius, which is 0 until a phase stalls, and then doubles at each
  /// stall. The greatest is twice the span of a double's exponents.
  static constexpr int least_radius = 8;
  static constexpr int greatest_radius = 4096;
  static constexpr int rounds_between_waits = 4;

  void shift_to_largest_entries() const {
    const Duals& first = matching_.relaxed;
    fold_rows(backend_, matrix_.graph, ShiftedExponent<S>{matrix_.values, nullptr}, first.rows);
    each_item(backend_, rows_, NegateLargest{first.rows, matching_.tight.rows});
    fold_rows(backend_, matrix_.graph, ShiftedExponent<S>{matrix_.mirror_values, first.rows}, first.columns);
    each_item(backend_, rows_, NegateLargest{first.columns, matching_.tight.columns});
  }

  /// Returns the number of free rows.
  Index match_greedily(const int* diagonals) const {
    Index free = sum_of_items(backend_, rows_, MatchDiagonal{matching_, diagonals});
    for (Index matched = free; free > 0 && matched * stalled_below >= free; free -= matched) {
      for_each_row(backend_, matrix_.graph, ClaimLargest<S>{matrix_, matching_});
      matched = sum_of_items(backend_, rows_, GrantClaims{matching_});
    }
    return free;
  }

  bool grow_trees(int radius) {
    const ClaimNearer<S> claim{matrix_, matching_, radius};
    each_item(backend_, rows_, PlantTrees{matching_});
    for_each_row(backend_, matrix_.graph, claim);
    return until_settled(JoinTrees{matching_, radius}, claim);
  }

  /// Activates rows and scans them in turn. Returns whether none was active before the rounds ran out.
  template <class Activate, class Scan>
  bool until_settled(const Activate& activate, const Scan& scan) {
    for (int round = 1; rounds_left_-- > 0; ++round) {
      if (round % rounds_between_waits != 0) {
        each_item(backend_, rows_, activate);
      } else if (sum_of_items(backend_, rows_, Counting<Activate>{activate}) == 0) {
        return true;
      }
      watch_.check();
      for_each_row(backend_, matrix_.graph, scan);
    }
    return false;
  }

  Backend& backend_;
  GraphValues<S> matrix_;
  MatchingView matching_;
  const FactorWatch& watch_;
  Index rows_ = matrix_.graph.rows;
  /// A round takes a GPU about as long as the host takes for 200 entries. So the search stops once it has
  /// cost what the host would, as it does on paths along a chain.
  Index rounds_left_ = std::clamp<Index>(matrix_.graph.entries / 200, 256, 8192);
};

/// Augments along the paths that are left, and relaxes the duals.
template <class S>
std::optional<LocalIndex> finish_on_host(Backend& backend, const GraphValues<S>& matrix,
                                         const MatchingView& matching, Symmetry symmetry,
                                         const FactorWatch& watch) {
  const Timed timed(backend, "scaling on the host");
  const Pattern& graph = matrix.graph;
  const host::Pattern pattern{download(backend, graph.offsets, graph.rows + 1),
                              download(backend, graph.columns, graph.entries)};
  const auto fetch = [&](const int* shifts) {
    const std::vector<int> narrow = download(backend, shifts, graph.rows);
    return std::vector<Index>(narrow.begin(), narrow.end());
  };
  const auto store = [&](int* array, const auto& found) {
    const std::vector<int> narrow(found.begin(), found.end());
    backend.copy(array, narrow.data(), {graph.rows * Index{sizeof(int)}}, Direction::to_device);
  };
  return host::within_memory(host::name_of(symmetry), pattern.view(), [&] {
    host::Matching start{download(backend, matching.row_of, graph.rows),
                         fetch(matching.tight.rows),
                         fetch(matching.tight.columns),
                         {}};
    const host::Matching found = host::completed_matching(
        pattern.view(), host::exponents_of(download(backend, matrix.values, graph.entries)), std::move(start),
        host::matching_leeway, watch);
    if (found.unmatched_row) return found.unmatched_row;
    store(matching.row_of, found.rows);
    store(matching.column_of, host::steps_of(found.rows, graph.rows));
    store(matching.relaxed.rows, found.row_shifts);
    store(matching.relaxed.columns, found.column_shifts);
    return found.unmatched_row;
  });
}

}  // namespace

DeviceMatching::DeviceMatching(Backend& backend, Index rows)
    : backend_(backend), arrays_(backend, 11 * rows), claims_(backend, rows) {
  const auto array = [&](Index number) { return arrays_.data() + number * rows; };
  view_ = {.row_of = array(0),
           .column_of = array(1),
           .tight = {array(2), array(3)},
           .relaxed = {array(4), array(5)},
           .is_active = array(6),
           .claims = claims_.data(),
           .distances = array(7),
           .row_roots = array(8),
           .column_roots = array(9),
           .path_ends = array(10)};
}

template <class S>
std::optional<LocalIndex> DeviceMatching::find(const GraphValues<S>& matrix, const Shifts& shifts,
                                               const FactorWatch& watch) const {
  const Timed timed(backend_, "scaling matching");
  if (!MatchingSearch<S>(backend_, matrix, view_, watch).run(shifts.diagonals)) {
    if (const auto spare_row = finish_on_host(backend_, matrix, view_, shifts.symmetry, watch))
      return spare_row;
  }
  if (sum_of_items(backend_, matrix.graph.rows, SettleShifts{view_.relaxed, shifts.is_lu()}) == 0)
    each_item(backend_, matrix.graph.rows, AdoptShifts{view_.relaxed, shifts});
  return std::nullopt;
}

#define RV_INSTANTIATE(S)                                                                       \
  template std::optional<LocalIndex> DeviceMatching::find(const GraphValues<S>&, const Shifts&, \
                                                          const FactorWatch&) const;
RV_FOR_EACH_WIDE(RV_INSTANTIATE)

}  // namespace resolvent::detail::analysis
