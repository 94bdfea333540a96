// Shortest augmenting paths, as in Duff and Koster, SIAM J. Matrix Anal. Appl. 22(4), 2001. Whole exponents
// stand for their logarithms. That makes many paths equally short, and the scaling exact. So one search
// starts from all the free rows, and augments along a path of each tree that has one of the least length.

#include "ordering/matching.hpp"

#include <limits>

#include "ordering/graph.hpp"

namespace resolvent::detail::host {
namespace {

class Matcher {
 public:
  Matcher(PatternView pattern, std::span<const int> exponents, const Matching& start,
          const FactorWatch& watch)
      : pattern_(pattern), exponents_(exponents), watch_(watch), rows_(size_), columns_(size_) {
    for (LocalIndex i = 0; i < size_; ++i) {
      rows_[i].shift = start.shifts.rows[i];
      columns_[i] = {.shift = start.shifts.columns[i], .row = start.rows[i]};
      if (start.rows[i] != nobody) rows_[start.rows[i]].column = i;
    }
  }

  /// Where the paths' lengths all differ, a search from all the rows finds only one. So once such searches
  /// have cost a few passes, searches from single rows get as much time as they do.
  std::optional<LocalIndex> match_all() {
    constexpr Index passes_together = 4;
    Order free = natural_order(size_);
    const auto is_matched = [&](LocalIndex row) { return rows_[row].column != nobody; };
    for (std::erase_if(free, is_matched); !free.empty(); std::erase_if(free, is_matched)) {
      const Index before = rows_scanned_;
      if (!augment(free)) return free.front();
      if (rows_scanned_ < passes_together * size_) continue;
      const Index limit = 2 * rows_scanned_ - before;
      for (auto row = free.rbegin(); row != free.rend() && rows_scanned_ < limit; ++row) {
        if (!is_matched(*row) && !augment({&*row, 1})) return *row;
      }
    }
    return std::nullopt;
  }

  /// The searches have raised rows and lowered columns. This gives back all that the leeway allows: a column
  /// regains no more than it lost, nor more than the leeway and an entry's slack beyond the column that the
  /// entry's row is matched to.
  Matching relaxed_towards(const MatchingShifts& plain, int leeway) {
    std::vector<Index> regained(size_);
    for (LocalIndex column = 0; column < size_; ++column)
      regained[column] = plain.columns[column] - columns_[column].shift;
    const Index most = std::ranges::max(regained);
    const auto limit_neighbours = [&](LocalIndex column) {
      if (regained[column] + leeway >= most) return;
      for_each_slack(columns_[column].row, [&](LocalIndex other, Index slack) {
        const Index limit = regained[column] + leeway + slack;
        if (limit < regained[other]) enqueue(regained[other] = limit, other);
      });
    };
    for (LocalIndex column = 0; column < size_; ++column) limit_neighbours(column);
    while (!waiting_.empty()) {
      const auto [limit, column] = dequeue();
      if (limit == regained[column]) limit_neighbours(column);
    }

    // No scale is anywhere near this bound.
    const auto narrowed = [](Index shift) {
      return static_cast<int>(std::clamp<Index>(shift, no_exponent / 2, -no_exponent / 2));
    };
    Matching found{Order(size_), plain};
    for (LocalIndex column = 0; column < size_; ++column) {
      const LocalIndex row = found.rows[column] = columns_[column].row;
      found.shifts.columns[column] = narrowed(columns_[column].shift + regained[column]);
      found.shifts.rows[row] =
          std::max(plain.rows[row], narrowed(rows_[row].shift - regained[column] - leeway));
    }
    return found;
  }

 private:
  static constexpr LocalIndex nobody = -1;
  static constexpr Index far = std::numeric_limits<Index>::max() / 4;

  struct Row {
    Index shift = 0;
    LocalIndex column = nobody;
    LocalIndex end_of_path = nobody;  ///< The free column that a root's tree has reached last.
  };

  struct Column {
    Index shift = 0;
    Index distance = far;
    LocalIndex row = nobody;
    LocalIndex reached_from = nobody;
    LocalIndex root = nobody;
  };

  /// `visit(column, slack)`, where the slack is how far the scaled entry's exponent is below 0.
  template <class Visit>
  void for_each_slack(LocalIndex row, Visit visit) {
    watch_.check_at(rows_scanned_++);
    const Index shift = rows_[row].shift;
    for (Index k = pattern_.offsets[row], end = pattern_.offsets[row + 1]; k < end; ++k) {
      const LocalIndex column = pattern_.columns[k];
      if (exponents_[k] != no_exponent) visit(column, -(exponents_[k] + shift + columns_[column].shift));
    }
  }

  void enqueue(Index key, LocalIndex column) {
    waiting_.emplace_back(key, column);
    std::ranges::push_heap(waiting_, std::greater());
  }

  std::pair<Index, LocalIndex> dequeue() {
    std::ranges::pop_heap(waiting_, std::greater());
    const auto least = waiting_.back();
    waiting_.pop_back();
    return least;
  }

  /// Whether the tree has a free column within the distance.
  bool has_path(LocalIndex root, Index distance) const {
    const LocalIndex end = rows_[root].end_of_path;
    return end != nobody && columns_[end].root == root && columns_[end].distance <= distance;
  }

  /// Follows the row's entries. Those with no slack reach columns that are as near as it is.
  void scan(LocalIndex row, Index distance, LocalIndex root) {
    for_each_slack(row, [&](LocalIndex number, Index slack) {
      Column& column = columns_[number];
      const Index reach = distance + slack;
      if (reach >= std::min(shortest_ + 1, column.distance)) return;
      if (column.row == nobody && has_path(root, reach)) return;
      if (std::exchange(column.distance, reach) == far) reached_.push_back(number);
      column.reached_from = row;
      column.root = root;
      if (column.row == nobody) {
        shortest_ = reach;
        rows_[root].end_of_path = number;
      } else if (slack == 0) {
        settled_.push_back(number);
      } else {
        enqueue(reach, number);
      }
    });
  }

  /// Dijkstra's search for the nearest free columns. At their distance, a tree that has its path leaves the
  /// other columns to the rest.
  void search_from(std::span<const LocalIndex> roots) {
    shortest_ = far;
    for (const LocalIndex root : roots) rows_[root].end_of_path = nobody;
    for (const LocalIndex root : roots) scan(root, 0, root);
    for (Index distance = 0;; distance = waiting_.front().first) {
      while (!waiting_.empty() && waiting_.front().first == distance) {
        const LocalIndex column = dequeue().second;
        if (columns_[column].distance == distance) settled_.push_back(column);
      }
      for (std::size_t next = 0; next < settled_.size();) {
        const Column& column = columns_[settled_[next++]];
        if (!has_path(column.root, distance)) scan(column.row, distance, column.root);
      }
      settled_.clear();
      if (waiting_.empty() || waiting_.front().first > shortest_) return waiting_.clear();
    }
  }

  /// Returns whether any of the free rows has a path.
  bool augment(std::span<const LocalIndex> roots) {
    search_from(roots);
    if (shortest_ == far) return false;
    for (const LocalIndex number : reached_) {
      Column& column = columns_[number];
      const Index gain = shortest_ - column.distance;
      if (gain <= 0) continue;
      column.shift -= gain;
      rows_[column.row].shift += gain;
    }
    for (const LocalIndex root : roots) {
      rows_[root].shift += shortest_;
      if (!has_path(root, shortest_)) continue;
      for (LocalIndex column = rows_[root].end_of_path; column != nobody;) {
        const LocalIndex row = columns_[column].row = columns_[column].reached_from;
        column = std::exchange(rows_[row].column, column);
      }
    }
    for (const LocalIndex column : reached_) columns_[column].distance = far;
    reached_.clear();
    return true;
  }

  PatternView pattern_;
  std::span<const int> exponents_;
  const FactorWatch& watch_;
  Index size_ = pattern_.rows();
  std::vector<Row> rows_;
  std::vector<Column> columns_;

  Index rows_scanned_ = 0;
  std::vector<LocalIndex> reached_;
  std::vector<LocalIndex> settled_;  // At the distance that the search has come to.
  std::vector<std::pair<Index, LocalIndex>> waiting_;
  Index shortest_ = far;
};

}  // namespace

Matching completed_matching(PatternView pattern, std::span<const int> exponents, const Matching& start,
                            const MatchingShifts& plain, int leeway, const FactorWatch& watch) {
  if (pattern.rows() == 0) return {};
  Matcher matcher(pattern, exponents, start, watch);
  if (const std::optional<LocalIndex> row = matcher.match_all()) return {{}, {}, row};
  return matcher.relaxed_towards(plain, leeway);
}

}  // namespace resolvent::detail::host
