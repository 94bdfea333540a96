#pragma once

// A heaviest matching, by the Hungarian method on whole exponents (see ordering/matching.hpp). Rows first
// take free entries with no slack. In each phase all the free rows then grow disjoint trees of shortest
// paths, a level in each round, and every tree that reaches a free column augments (Azad, Buluç and Pothen,
// IEEE TPDS 28(1), 2017, with Bellman and Ford's distances). Conflicts go to the least integer key, so runs
// agree. One thread on the host finishes what is left after too many rounds, or on the CPU before any.

#include "factor/direct/analysis/scaling/shifts.hpp"
#include "sparse/for_each_row.hpp"

namespace resolvent::detail::analysis {

/// A row's claim on a column: from the leading bits on, a cost, a tie-break and the row. The least one wins.
struct Claim {
  using Word = unsigned long long;
  static constexpr int no_cost = 0xFFFF;
  Word word = ~Word{0};

  RV_KERNEL int cost() const { return static_cast<int>(word >> 48); }
  RV_KERNEL LocalIndex row() const { return static_cast<LocalIndex>(word & 0xFFFFFFFF); }

  RV_KERNEL void offer(int cost, std::uint32_t tie, Index row) {
    const Word own = static_cast<Word>(cost) << 48 | Word{tie >> 16} << 32 | static_cast<Word>(row);
    for (Word expected = Claim().word; own < expected;) {
      const Word seen = atomic_exchange_if(&word, expected, own);
      if (seen == expected) return;
      expected = seen;
    }
  }
};

/// The exponents of a row's scale and of a column's.
struct Duals {
  int* rows;
  int* columns;
};

struct MatchingView {
  static constexpr LocalIndex nobody = -1;
  LocalIndex* row_of;     ///< Each column.
  LocalIndex* column_of;  ///< Each row.
  Duals tight;            ///< No entry has a negative slack, and no matched entry has any.
  Duals relaxed;          ///< Those that the search starts from, and at last the result.
  int* is_active;         ///< Whether a row is scanned in the next round.

  Claim* claims;   ///< On each column. The winner is its parent in a tree.
  int* distances;  ///< Of each column from the free rows, as of the last round.
  LocalIndex* row_roots;
  LocalIndex* column_roots;
  LocalIndex* path_ends;  ///< The free column of each root's tree.

  RV_KERNEL int slack(Index row, LocalIndex column, int exponent) const {
    return exponent == no_exponent ? int{Claim::no_cost}
                                   : -(exponent + tight.rows[row] + tight.columns[column]);
  }
  RV_KERNEL int distance_of_row(Index row) const {
    return column_of[row] == nobody ? 0 : distances[column_of[row]];
  }
  RV_KERNEL LocalIndex root_of_row(Index row) const {
    return column_of[row] == nobody ? static_cast<LocalIndex>(row) : column_roots[column_of[row]];
  }
  RV_KERNEL void match(Index row, Index column) const {
    row_of[column] = static_cast<LocalIndex>(row);
    column_of[row] = static_cast<LocalIndex>(column);
  }
};

/// It allocates only when it is made.
class HeaviestMatching {
 public:
  HeaviestMatching(Backend& backend, Index rows);

  /// Returns a row that a largest matching leaves out, if there is one. It keeps the last matching while that
  /// suits the values, which are not yet scaled. No row or column is all zeros. Blocks.
  template <class S>
  std::optional<LocalIndex> find(const GraphValues<S>& matrix, const int* diagonals,
                                 const FactorWatch& watch);

  /// Replaces the shifts by the matching's, unless those are extreme. Returns whether it has. Blocks.
  bool give_shifts(const Shifts& shifts) const;

  const MatchingView& view() const { return view_; }
  /// Four entries for each row, which others may use between searches. The matching itself is not among them.
  int* work_space() const { return view_.distances; }

 private:
  Backend& backend_;
  Buffer<int> arrays_;
  Buffer<Claim> claims_;
  MatchingView view_;
  bool is_perfect_ = false;
};

/// Counts the entries that a matching for earlier values would leave too large, or too small if they are
/// matched. A zero is too small, so with none of them the pattern cannot make the matrix singular.
template <class S>
struct CountDrifted {
  using Sum = Index;
  static constexpr int drift = 3;  ///< In exponents.
  GraphValues<S> matrix;
  MatchingView matching;

  RV_KERNEL void operator()(LocalIndex row, Index k, Sum& drifted) const {
    const LocalIndex column = matrix.graph.columns[k];
    const int exponent =
        exponent_of(matrix.values[k]) + matching.relaxed.rows[row] + matching.relaxed.columns[column];
    const bool is_matched = matching.column_of[row] == column;
    drifted += exponent > drift || (is_matched && exponent < -host::matching_leeway - drift) ? 1 : 0;
  }
};

// The start

/// Turns the greatest exponents into shifts.
struct NegateLargest {
  int* relaxed;
  int* tight;

  RV_KERNEL void operator()(Index i) const { tight[i] = relaxed[i] = -relaxed[i]; }
};

/// Rows stay in their places where they can. It counts the others.
struct MatchDiagonal {
  using Sum = Index;
  MatchingView matching;
  const int* diagonals;

  RV_KERNEL void operator()(Index i, Sum& free) const {
    const auto own = static_cast<LocalIndex>(i);
    const bool stays = matching.slack(i, own, diagonals[i]) == 0;
    matching.row_of[i] = matching.column_of[i] = stays ? own : MatchingView::nobody;
    matching.claims[i] = {};
    free += stays ? 0 : 1;
  }
};

/// A rule of for_each_row. A free row claims the free column of its largest entry with no slack. Leading
/// digits count here, so that a dominant diagonal is found again in shuffled rows.
template <class S>
struct ClaimLargest {
  using Sum = Highest<std::uint64_t>;
  GraphValues<S> matrix;
  MatchingView matching;

  RV_KERNEL bool skips(Index row) const { return matching.column_of[row] != MatchingView::nobody; }

  /// The exponent, 20 bits of the fraction, and the column's complement. 0 is no claim.
  RV_KERNEL std::uint64_t load(Index row, Index k) const {
    const LocalIndex column = matrix.graph.columns[k];
    if (matching.row_of[column] != MatchingView::nobody) return 0;
    if (matching.slack(row, column, exponent_of(matrix.values[k])) != 0) return 0;
    const double size = host::magnitude(matrix.values[k]);
    std::uint64_t bits = 0;
    memcpy(&bits, &size, sizeof bits);
    return bits >> 32 << 32 | ~static_cast<std::uint32_t>(column);
  }
  RV_KERNEL static void add(Index /*row*/, Index /*k*/, std::uint64_t entry, Sum& best) { best += {entry}; }
  RV_KERNEL void finish(Index row, const Sum& best) const {
    if (best.value == 0) return;
    const auto fraction = static_cast<std::uint32_t>(best.value >> 32) << 12;
    matching.claims[~static_cast<std::uint32_t>(best.value)].offer(0, ~fraction, row);
  }
};

/// It counts the new matches.
struct GrantClaims {
  using Sum = Index;
  MatchingView matching;

  RV_KERNEL void operator()(Index column, Sum& matched) const {
    const Claim claim = matching.claims[column];
    if (claim.cost() == Claim::no_cost || matching.row_of[column] != MatchingView::nobody) return;
    matching.match(claim.row(), column);
    ++matched;
  }
};

// A phase

struct PlantTrees {
  static constexpr LocalIndex no_end = std::numeric_limits<LocalIndex>::max();
  MatchingView matching;

  RV_KERNEL void operator()(Index i) const {
    matching.is_active[i] = matching.column_of[i] == MatchingView::nobody ? 1 : 0;
    matching.claims[i] = {};
    matching.distances[i] = Claim::no_cost;
    matching.path_ends[i] = no_end;
  }
};

/// A rule of for_each_row. An active row claims the columns that it brings nearer, and within the radius.
template <class S>
struct ClaimNearer {
  using Sum = NoResult;
  GraphValues<S> matrix;
  MatchingView matching;
  int radius;

  RV_KERNEL bool skips(Index row) const { return matching.is_active[row] == 0; }
  RV_KERNEL int load(Index row, Index k) const {
    return matching.slack(row, matrix.graph.columns[k], exponent_of(matrix.values[k]));
  }
  RV_KERNEL void add(Index row, Index k, int slack, Sum& /*nothing*/) const {
    const LocalIndex column = matrix.graph.columns[k];
    const int distance = matching.distance_of_row(row) + slack;
    if (distance > radius || distance >= matching.distances[column]) return;
    // With no radius the duals stay, so a tree that has its path can leave the other columns to the rest.
    if (radius == 0 && matching.path_ends[matching.root_of_row(row)] != PlantTrees::no_end) return;
    matching.claims[column].offer(distance, scrambled(static_cast<std::uint32_t>(k)), row);
  }
  RV_KERNEL void finish(Index row, const Sum& /*nothing*/) const {
    matching.row_roots[row] = matching.root_of_row(row);
  }
};

/// Each column that has come nearer joins its claimant's tree, and activates its row.
struct JoinTrees {
  MatchingView matching;
  int radius;

  RV_KERNEL bool operator()(Index column) const {
    const Claim claim = matching.claims[column];
    const bool joins = claim.cost() < matching.distances[column];
    const LocalIndex row = matching.row_of[column];
    if (row != MatchingView::nobody) matching.is_active[row] = joins ? 1 : 0;
    if (matching.column_of[column] == MatchingView::nobody) matching.is_active[column] = 0;
    if (!joins) return false;
    matching.distances[column] = claim.cost();
    const LocalIndex root = matching.column_roots[column] = matching.row_roots[claim.row()];
    if (row == MatchingView::nobody && radius == 0)
      atomic_min(matching.path_ends + root, static_cast<LocalIndex>(column));
    return row != MatchingView::nobody;
  }
};

/// Counts the items for which a kernel returns true.
template <class Kernel>
struct Counting {
  using Sum = Index;
  Kernel kernel;

  RV_KERNEL void operator()(Index i, Sum& count) const { count += kernel(i) ? 1 : 0; }
};

/// Takes all slack from the trees' entries, and chooses the ends of their paths.
struct TightenTrees {
  MatchingView matching;
  int radius;

  RV_KERNEL void operator()(Index i) const {
    matching.tight.rows[i] += std::max(radius - matching.distance_of_row(i), 0);
    if (matching.distances[i] > radius) return;
    matching.tight.columns[i] -= radius - matching.distances[i];
    if (matching.row_of[i] == MatchingView::nobody)
      atomic_min(matching.path_ends + matching.column_roots[i], static_cast<LocalIndex>(i));
  }
};

/// It counts the paths.
struct AugmentPaths {
  using Sum = Index;
  MatchingView matching;

  RV_KERNEL void operator()(Index root, Sum& paths) const {
    if (matching.path_ends[root] == PlantTrees::no_end) return;
    for (LocalIndex column = matching.path_ends[root]; column != MatchingView::nobody;) {
      const LocalIndex row = matching.claims[column].row();
      const LocalIndex next = matching.column_of[row];
      matching.match(row, column);
      column = next;
    }
    ++paths;
  }
};

// The scales. From the first shifts, rows rise and columns fall no further than the leeway requires.

struct RaiseRows {
  MatchingView matching;

  RV_KERNEL bool operator()(Index row) const {
    const LocalIndex column = matching.column_of[row];
    const int least = matching.tight.rows[row] + matching.tight.columns[column] -
                      matching.relaxed.columns[column] - host::matching_leeway;
    const bool rises = least > matching.relaxed.rows[row];
    matching.is_active[row] = rises ? 1 : 0;
    if (rises) matching.relaxed.rows[row] = least;
    return rises;
  }
};

/// A rule of for_each_row.
template <class S>
struct LowerColumns {
  using Sum = NoResult;
  GraphValues<S> matrix;
  MatchingView matching;

  RV_KERNEL bool skips(Index row) const { return matching.is_active[row] == 0; }
  RV_KERNEL int load(Index /*row*/, Index k) const { return exponent_of(matrix.values[k]); }
  RV_KERNEL void add(Index row, Index k, int exponent, Sum& /*nothing*/) const {
    if (exponent != no_exponent)
      atomic_min(matching.relaxed.columns + matrix.graph.columns[k], -exponent - matching.relaxed.rows[row]);
  }
  RV_KERNEL static void finish(Index /*row*/, const Sum& /*nothing*/) {}
};

/// A symmetric matrix takes the mean of a row's shift and its column's (Duff and Pralet, 2005).
struct MatchedShifts {
  Duals duals;
  Shifts shifts;

  RV_KERNEL int mean(Index i) const { return (duals.rows[i] + duals.columns[i]) >> 1; }
  RV_KERNEL int of_row(Index i) const { return shifts.is_lu() ? duals.rows[i] : mean(i); }
  RV_KERNEL int of_column(Index i) const { return shifts.is_lu() ? duals.columns[i] : mean(i); }
};

struct CountExtremeShifts : MatchedShifts {
  using Sum = Index;

  RV_KERNEL void operator()(Index i, Sum& extreme) const {
    extreme += host::is_extreme(of_row(i)) || host::is_extreme(of_column(i)) ? 1 : 0;
  }
};

struct AdoptShifts : MatchedShifts {
  RV_KERNEL void operator()(Index i) const {
    shifts.rows.shifts[i] = of_row(i);
    shifts.columns.shifts[i] = of_column(i);
  }
};

template <class S>
struct ListExponents {
  const S* values;
  int* exponents;

  RV_KERNEL void operator()(Index k) const { exponents[k] = exponent_of(values[k]); }
};

}  // namespace resolvent::detail::analysis
