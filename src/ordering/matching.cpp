#include "ordering/matching.hpp"

#include "ordering/graph.hpp"

namespace resolvent::detail::host {
namespace {

/// Augmenting paths by depth-first search, in phases whose searches share no column (Pothen and Fan).
class Matcher {
 public:
  explicit Matcher(PatternView pattern)
      : pattern_(pattern), owners_(pattern.rows(), nobody), last_phases_(pattern.rows(), -1) {}

  bool augment(LocalIndex free_row, int phase) {
    path_.assign(1, {free_row});
    while (!path_.empty()) {
      Hop& hop = path_.back();
      const auto columns = columns_of(pattern_, hop.row);
      if (hop.tried == 0 && takes_a_free_column(columns)) return true;
      if (hop.tried == columns.size()) {
        path_.pop_back();
        continue;
      }
      // The direction alternates, so that no phase repeats the last one's detours.
      hop.column = columns[phase % 2 == 0 ? hop.tried : columns.size() - 1 - hop.tried];
      ++hop.tried;
      if (std::exchange(last_phases_[hop.column], phase) != phase) path_.push_back({owners_[hop.column]});
    }
    return false;
  }

 private:
  static constexpr LocalIndex nobody = -1;

  struct Hop {
    LocalIndex row;
    LocalIndex column = nobody;  ///< Which the row would take.
    std::size_t tried = 0;
  };

  bool takes_a_free_column(std::span<const LocalIndex> columns) {
    const auto found = std::ranges::find(columns, nobody, [&](LocalIndex column) { return owners_[column]; });
    if (found == columns.end()) return false;
    path_.back().column = *found;
    for (const Hop& hop : path_) owners_[hop.column] = hop.row;
    return true;
  }

  PatternView pattern_;
  std::vector<LocalIndex> owners_;
  std::vector<int> last_phases_;
  std::vector<Hop> path_;
};

}  // namespace

bool has_perfect_matching(PatternView pattern) {
  Matcher matcher(pattern);
  Order free_rows = natural_order(pattern.rows());
  for (int phase = 0; !free_rows.empty(); ++phase) {
    Order still_free;
    for (const LocalIndex row : free_rows) {
      if (!matcher.augment(row, phase)) still_free.push_back(row);
    }
    if (still_free.size() == free_rows.size()) return false;
    free_rows = std::move(still_free);
  }
  return true;
}

}  // namespace resolvent::detail::host
