#pragma once

// Passes over a pattern's entries. An accelerator has a lane for each, so that the rows' lengths do not
// matter; a tile is a warp's consecutive entries. A CPU's thread runs along whole rows.

#include "core/algorithms.hpp"
#include "core/atomics.hpp"
#include "factor/direct/analysis/launch.hpp"
#include "sparse/csr.hpp"

namespace resolvent::detail::analysis {

/// A pattern in which an accelerator's lane can find its entry's row.
struct Entries : Pattern {
  const LocalIndex* tile_rows = nullptr;  ///< The row in which each tile starts, and then the last row.

  RV_KERNEL Index tiles() const { return ceil_div(entries, warp_size); }
  RV_KERNEL LocalIndex row_of(Index k) const {
    const Index tile = k >> warp_bits;
    return static_cast<LocalIndex>(lower_bound(offsets, tile_rows[tile] + 1, tile_rows[tile + 1] + 1, k + 1) -
                                   1);
  }
};

/// The pattern must outlive it.
class TiledPattern {
 public:
  TiledPattern(Backend& backend, const Pattern& pattern);

  const Entries& view() const { return view_; }

 private:
  Buffer<LocalIndex> tile_rows_;
  Entries view_;
};

struct FindTileRows {
  Pattern pattern;
  LocalIndex* tile_rows;

  RV_KERNEL void operator()(Index tile) const {
    tile_rows[tile] =
        static_cast<LocalIndex>(lower_bound(pattern.offsets, 1, pattern.rows, tile * warp_size + 1) - 1);
  }
};

// Visiting entries

template <class Kernel>
struct AtEntry : Kernel {
  Entries entries;

  template <class... Sum>
  RV_KERNEL void operator()(Index k, Sum&... sum) const {
    Kernel::operator()(entries.row_of(k), k, sum...);
  }
};

template <class Kernel>
struct AlongRow : Kernel {
  const Index* offsets;

  template <class... Sum>
  void operator()(Index row, Sum&... sum) const {
    for (Index k = offsets[row], end = offsets[row + 1]; k < end; ++k)
      Kernel::operator()(static_cast<LocalIndex>(row), k, sum...);
  }
};

inline int teams_for_rows(const Backend& cpu, const Pattern& pattern) {
  return grid_in_set_up(cpu, pattern.entries).teams;
}

template <class TeamKernel>
void launch_on_cpu(Backend& cpu, int teams, const TeamKernel& kernel) {
  launch_on_host(cpu, {teams}, cpu::code_of<TeamKernel>(), &kernel);
}

/// `kernel(row, position)` for each entry.
template <class Kernel>
void each_entry(Backend& backend, const Entries& pattern, const Kernel& kernel) {
  if (backend.is_accelerator()) return each_item(backend, pattern.entries, AtEntry<Kernel>{kernel, pattern});
  launch_on_cpu(backend, teams_for_rows(backend, pattern),
                EachItem<AlongRow<Kernel>>{{pattern.rows, {kernel, pattern.offsets}}});
}

/// `kernel(row, position, sum)` for each entry. Blocks.
template <class Kernel>
typename Kernel::Sum sum_of_entries(Backend& backend, const Entries& pattern, const Kernel& kernel) {
  if (backend.is_accelerator())
    return sum_of_items(backend, pattern.entries, AtEntry<Kernel>{kernel, pattern});
  const int teams = teams_for_rows(backend, pattern);
  return sum_of_teams<typename Kernel::Sum>(backend, teams, [&](auto partials) {
    launch_on_cpu(backend, teams,
                  SumOfItems<AlongRow<Kernel>>{{pattern.rows, {kernel, pattern.offsets}, partials}});
  });
}

// Folding rows

struct Maximum {
  static constexpr int neutral = std::numeric_limits<int>::min();

  template <class Warp, class Term>
  RV_KERNEL static int of_lanes(Warp warp, Term term) {
    return warp.max(term);
  }
  static int of_two(int one, int other) { return std::max(one, other); }
  RV_KERNEL static void include(int* result, int term) { atomic_max(result, term); }
};

struct Total {
  static constexpr int neutral = 0;

  template <class Warp, class Term>
  RV_KERNEL static int of_lanes(Warp warp, Term term) {
    return warp.sum(term);
  }
  static int of_two(int one, int other) { return one + other; }
  RV_KERNEL static void include(int* result, int term) { atomic_add(result, term); }
};

template <class Term>
struct FoldTile {
  using Fold = typename Term::Fold;
  Entries pattern;
  Term term;
  int* results;

  template <class Warp>
  RV_KERNEL void operator()(Warp warp, Index tile) const {
    auto rows = warp.template per_lane<LocalIndex>();
    auto terms = warp.template per_lane<int>();
    LaneMask left = warp.ballot([&](int lane) {
      const Index k = tile * warp_size + lane;
      rows[lane] = k < pattern.entries ? pattern.row_of(k) : -1;
      terms[lane] = k < pattern.entries ? term(rows[lane], pattern.columns[k], k) : Fold::neutral;
      return terms[lane] != Fold::neutral;
    });
    while (left != 0) {
      const LocalIndex row = warp.broadcast(rows, first_lane(left));
      const int result = Fold::of_lanes(
          warp, [&](int lane) { return rows[lane] == row ? terms[lane] : int{Fold::neutral}; });
      warp.each([&](int lane) {
        if (lane == 0) Fold::include(results + row, result);
      });
      left &= ~warp.ballot([&](int lane) { return rows[lane] == row; });
    }
  }
};

template <class Term>
struct FoldRow {
  Pattern pattern;
  Term term;
  int* results;

  void operator()(Index row) const {
    int result = Term::Fold::neutral;
    for (Index k = pattern.offsets[row], end = pattern.offsets[row + 1]; k < end; ++k)
      result = Term::Fold::of_two(result, term(static_cast<LocalIndex>(row), pattern.columns[k], k));
    results[row] = result;
  }
};

/// Gives each row the Maximum or the Total, as `Term::Fold` says, of `term(row, column, position)`.
template <class Term>
void fold_rows(Backend& backend, const Entries& pattern, const Term& term, int* results) {
  if (!backend.is_accelerator()) {
    return launch_on_cpu(backend, teams_for_rows(backend, pattern),
                         EachItem<FoldRow<Term>>{{pattern.rows, {pattern, term, results}}});
  }
  each_item(backend, pattern.rows, Fill{results, Term::Fold::neutral});
  each_warp(backend, pattern.tiles(), FoldTile<Term>{pattern, term, results});
}

// Selecting entries

template <class Rule>
struct MarkSelected {
  Entries pattern;
  Rule rule;
  LaneMask* masks;
  Index* counts;

  template <class Warp>
  RV_KERNEL void operator()(Warp warp, Index tile) const {
    const LaneMask mask = warp.ballot([&](int lane) {
      const Index k = tile * warp_size + lane;
      return k < pattern.entries && rule.selects(pattern.row_of(k), pattern.columns[k], k);
    });
    warp.each([&](int lane) {
      if (lane != 0) return;
      masks[tile] = mask;
      counts[tile] = count_lanes(mask);
    });
  }
};

template <class Rule>
struct ListSelected {
  Entries pattern;
  Rule rule;
  const LaneMask* masks;
  const Index* starts;
  Index* keys;

  RV_KERNEL void operator()(Index k) const {
    const Index tile = k >> warp_bits;
    const auto lane = static_cast<int>(k - tile * warp_size);
    if (!has_lane(masks[tile], lane)) return;
    keys[starts[tile] + count_lanes(masks[tile] & lanes_below(lane))] =
        rule.key(pattern.row_of(k), pattern.columns[k]);
  }
};

/// Lists `rule.key(row, column)` where `rule.selects(row, column, position)`, on an accelerator. Blocks.
template <class Rule>
Buffer<Index> select_entries(Backend& backend, const Entries& pattern, const Rule& rule) {
  const Index tiles = pattern.tiles();
  const Buffer<LaneMask> masks(backend, tiles);
  const Buffer<Index> starts(backend, tiles + 1);
  each_warp(backend, tiles, MarkSelected<Rule>{pattern, rule, masks.data(), starts.data()});
  exclusive_scan(backend, starts.data(), tiles);
  Buffer<Index> keys(backend, read_back(backend, starts.data() + tiles));
  each_item(backend, pattern.entries,
            ListSelected<Rule>{pattern, rule, masks.data(), starts.data(), keys.data()});
  return keys;
}

}  // namespace resolvent::detail::analysis
