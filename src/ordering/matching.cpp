// Shortest augmenting paths, as in Duff and Koster, SIAM J. Matrix Anal. Appl. 22(4), 2001. Whole exponents
// stand for their logarithms. That makes many paths equally short, and the scaling exact.

#include "ordering/matching.hpp"

#include <limits>

#include "ordering/graph.hpp"

namespace resolvent::detail::host {
namespace {

class Matcher {
 public:
  Matcher(PatternView pattern, std::span<const int> exponents, const FactorWatch& watch)
      : pattern_(pattern), exponents_(exponents), watch_(watch) {}

  Matching match(std::optional<Matching> start, Index leeway) && {
    shift_to_largest_entries();
    const Matching first = found_;
    start ? resume(std::move(*start)) : match_greedily();
    for (LocalIndex row = 0; row < pattern_.rows() && !found_.unmatched_row; ++row) {
      if (columns_[row] == nobody && !augment(row)) found_.unmatched_row = row;
    }
    if (!found_.unmatched_row) relax_towards(first, leeway);
    return std::move(found_);
  }

 private:
  static constexpr LocalIndex nobody = -1;
  static constexpr Index far = std::numeric_limits<Index>::max() / 4;

  /// How far the scaled entry's exponent is below 0.
  Index slack(LocalIndex row, Index k) const {
    if (exponents_[k] == no_exponent) return far;
    return -(exponents_[k] + found_.row_shifts[row] + found_.column_shifts[pattern_.columns[k]]);
  }

  void shift_to_largest_entries() {
    for_each_entry(pattern_, [&](LocalIndex row, LocalIndex, Index k) {
      found_.row_shifts[row] = std::min<Index>(found_.row_shifts[row], -exponents_[k]);
    });
    for_each_entry(pattern_, [&](LocalIndex row, LocalIndex column, Index k) {
      Index& shift = found_.column_shifts[column];
      if (exponents_[k] != no_exponent) shift = std::min(shift, -exponents_[k] - found_.row_shifts[row]);
    });
  }

  void resume(Matching start) {
    found_ = std::move(start);
    for (LocalIndex column = 0; column < size_; ++column) {
      if (found_.rows[column] != nobody) columns_[found_.rows[column]] = column;
    }
  }

  /// The diagonal comes first, so that rows stay in their places where they can.
  void match_greedily() {
    for (const bool on_diagonal : {true, false}) {
      watch_.check();
      for_each_entry(pattern_, [&](LocalIndex row, LocalIndex column, Index k) {
        if ((row == column) != on_diagonal || columns_[row] != nobody) return;
        if (found_.rows[column] != nobody || slack(row, k) != 0) return;
        found_.rows[column] = row;
        columns_[row] = column;
      });
    }
  }

  /// Follows the row's entries. Those with no slack reach columns that are as near as it is.
  void scan(LocalIndex row, Index distance) {
    watch_.check_at(rows_scanned_++);
    for (Index k = pattern_.offsets[row]; k < pattern_.offsets[row + 1]; ++k) {
      const LocalIndex column = pattern_.columns[k];
      const Index reach = distance + slack(row, k);
      if (reach >= shortest_ || reach >= distances_[column]) continue;
      if (std::exchange(distances_[column], reach) == far) reached_.push_back(column);
      reached_from_[column] = row;
      if (found_.rows[column] == nobody) {
        shortest_ = reach;
        end_of_path_ = column;
      } else if (reach == distance) {
        settled_.push_back(column);
      } else {
        waiting_.emplace_back(reach, column);
        std::ranges::push_heap(waiting_, std::greater());
      }
    }
  }

  /// Dijkstra's search for the nearest free column.
  void search_from(LocalIndex free_row) {
    shortest_ = far;
    scan(free_row, 0);
    for (std::size_t next = 0; next < settled_.size() || !waiting_.empty();) {
      if (next == settled_.size()) {
        std::ranges::pop_heap(waiting_, std::greater());
        const auto [distance, column] = waiting_.back();
        waiting_.pop_back();
        if (distance != distances_[column]) continue;
        settled_.push_back(column);
      }
      const LocalIndex column = settled_[next++];
      if (distances_[column] >= shortest_) return;
      scan(found_.rows[column], distances_[column]);
    }
  }

  bool augment(LocalIndex free_row) {
    search_from(free_row);
    if (shortest_ == far) return false;
    found_.row_shifts[free_row] += shortest_;
    for (const LocalIndex column : reached_) {
      const Index gain = shortest_ - std::exchange(distances_[column], far);
      if (gain <= 0) continue;
      found_.column_shifts[column] -= gain;
      found_.row_shifts[found_.rows[column]] += gain;
    }
    for (LocalIndex column = end_of_path_; column != nobody;) {
      found_.rows[column] = reached_from_[column];
      column = std::exchange(columns_[reached_from_[column]], column);
    }
    reached_.clear();
    settled_.clear();
    waiting_.clear();
    return true;
  }

  /// The searches have raised rows and lowered columns. This gives back all that the leeway allows: a column
  /// regains no more than it lost, nor more than the leeway and an entry's slack beyond the column that the
  /// entry's row is matched to.
  void relax_towards(const Matching& first, Index leeway) {
    std::vector<Index>& regained = distances_;
    for (LocalIndex column = 0; column < size_; ++column)
      regained[column] = first.column_shifts[column] - found_.column_shifts[column];
    const auto limit_neighbours = [&](LocalIndex column) {
      watch_.check_at(rows_scanned_++);
      const LocalIndex row = found_.rows[column];
      for (Index k = pattern_.offsets[row]; k < pattern_.offsets[row + 1]; ++k) {
        const Index limit = regained[column] + leeway + slack(row, k);
        if (limit >= regained[pattern_.columns[k]]) continue;
        regained[pattern_.columns[k]] = limit;
        waiting_.emplace_back(limit, pattern_.columns[k]);
        std::ranges::push_heap(waiting_, std::greater());
      }
    };
    for (LocalIndex column = 0; column < size_; ++column) limit_neighbours(column);
    while (!waiting_.empty()) {
      std::ranges::pop_heap(waiting_, std::greater());
      const auto [limit, column] = waiting_.back();
      waiting_.pop_back();
      if (limit == regained[column]) limit_neighbours(column);
    }
    for (LocalIndex column = 0; column < size_; ++column) {
      const LocalIndex row = found_.rows[column];
      found_.column_shifts[column] += regained[column];
      found_.row_shifts[row] =
          std::max(first.row_shifts[row], found_.row_shifts[row] - regained[column] - leeway);
    }
  }

  PatternView pattern_;
  std::span<const int> exponents_;
  const FactorWatch& watch_;
  Index rows_scanned_ = 0;
  Index size_ = pattern_.rows();
  Matching found_{std::vector(size_, nobody),
                  std::vector<Index>(size_, -no_exponent),
                  std::vector<Index>(size_, -no_exponent),
                  {}};
  std::vector<LocalIndex> columns_ = std::vector(size_, nobody);  // Of each row.

  std::vector<Index> distances_ = std::vector(size_, far);
  std::vector<LocalIndex> reached_from_ = std::vector(size_, nobody);
  std::vector<LocalIndex> reached_;
  std::vector<LocalIndex> settled_;
  std::vector<std::pair<Index, LocalIndex>> waiting_;
  Index shortest_ = far;
  LocalIndex end_of_path_ = nobody;
};

}  // namespace

Matching heaviest_matching(PatternView pattern, std::span<const int> exponents, Index leeway,
                           const FactorWatch& watch) {
  return Matcher(pattern, exponents, watch).match(std::nullopt, leeway);
}

Matching completed_matching(PatternView pattern, std::span<const int> exponents, Matching start, Index leeway,
                            const FactorWatch& watch) {
  return Matcher(pattern, exponents, watch).match(std::move(start), leeway);
}

}  // namespace resolvent::detail::host
