#include "factor/direct/analysis/scaling/matching.hpp"

#include "ordering/graph.hpp"
#include "ordering/on_host.hpp"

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
    if (free == 0) return true;
    for (int radius = 0; free > 0;) {
      if (rounds_left_ == 0 || radius > greatest_radius || !grow_trees(radius)) return false;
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
  /// cost what the host would, as it does on paths along a chain. A CPU pays for every row in every round.
  Index rounds_left_ =
      backend_.is_accelerator() ? std::clamp<Index>(matrix_.graph.entries / 200, 256, 8192) : 0;
};

/// Augments along the paths that are left, and relaxes the duals.
template <class S>
std::optional<LocalIndex> finish_on_host(Backend& backend, const GraphValues<S>& matrix,
                                         const MatchingView& matching, const FactorWatch& watch) {
  const Timed timed(backend, "scaling on the host");
  const Index n = matrix.graph.rows;
  const Buffer<int> exponents(backend, matrix.graph.entries);
  each_item(backend, exponents.size(), ListExponents<S>{matrix.values, exponents.data()});
  const auto fetch = [&](const Duals& duals) {
    return host::MatchingShifts{downloaded(backend, duals.rows, n), downloaded(backend, duals.columns, n)};
  };
  const auto store = [&](int* array, const std::vector<int>& found) {
    backend.copy(array, found.data(), {n * Index{sizeof(int)}}, Direction::to_device);
  };
  const host::Matching found = host::completed_matching(
      PatternOnHost(backend, matrix.graph).view(), ArrayOnHost(backend, exponents).view(),
      {downloaded(backend, matching.row_of, n), fetch(matching.tight)}, fetch(matching.relaxed),
      host::matching_leeway, watch);
  if (found.unmatched_row) return found.unmatched_row;
  store(matching.row_of, found.rows);
  store(matching.column_of, host::steps_of(found.rows, n));
  store(matching.relaxed.rows, found.shifts.rows);
  store(matching.relaxed.columns, found.shifts.columns);
  return std::nullopt;
}

}  // namespace

HeaviestMatching::HeaviestMatching(Backend& backend, Index rows)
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
std::optional<LocalIndex> HeaviestMatching::find(const GraphValues<S>& matrix, const int* diagonals,
                                                 const FactorWatch& watch) {
  const Timed timed(backend_, "scaling matching");
  if (is_perfect_ && sum_of_entries(backend_, matrix.graph, CountDrifted<S>{matrix, view_}) == 0)
    return std::nullopt;
  is_perfect_ = false;
  const std::optional<LocalIndex> spare_row = MatchingSearch<S>(backend_, matrix, view_, watch).run(diagonals)
                                                  ? std::nullopt
                                                  : finish_on_host(backend_, matrix, view_, watch);
  is_perfect_ = !spare_row;
  return spare_row;
}

bool HeaviestMatching::give_shifts(const Shifts& shifts) const {
  const MatchedShifts matched{view_.relaxed, shifts};
  if (sum_of_items(backend_, claims_.size(), CountExtremeShifts{matched}) > 0) return false;
  each_item(backend_, claims_.size(), AdoptShifts{matched});
  return true;
}

#define RV_INSTANTIATE(S)                                                                      \
  template std::optional<LocalIndex> HeaviestMatching::find(const GraphValues<S>&, const int*, \
                                                            const FactorWatch&);
RV_FOR_EACH_WIDE(RV_INSTANTIATE)

}  // namespace resolvent::detail::analysis
