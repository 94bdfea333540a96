#pragma once

#include <functional>
#include <queue>
#include <span>
#include <vector>

#include "resolvent/types.hpp"

namespace resolvent::detail::host {

template <class V>
struct Entry {
  LocalIndex column;
  V value;
};

/// The row being eliminated, which gains entries as it goes. Rows and columns are numbered by their steps.
template <class V>
class WorkingRow {
 public:
  explicit WorkingRow(Index size) : values_(size), last_rows_(size, -1) {}

  /// Rows must ascend.
  void start(LocalIndex row) {
    row_ = row;
    upper_.clear();
  }

  /// The value in a column, which starts as `initial` if the row had none.
  V& at(LocalIndex column, V initial = {}) {
    if (last_rows_[column] != row_) {
      last_rows_[column] = row_;
      values_[column] = initial;
      if (column < row_) lower_.push(column);
      if (column > row_) upper_.push_back(column);
    }
    return values_[column];
  }

  /// `visit(column, value)` for each entry left of the diagonal, from the left. It may add entries further
  /// right.
  template <class Visit>
  void eliminate(Visit visit) {
    while (!lower_.empty()) {
      const LocalIndex column = lower_.top();
      lower_.pop();
      visit(column, values_[column]);
    }
  }

  /// The columns right of the diagonal, unsorted.
  const std::vector<LocalIndex>& upper() const { return upper_; }

 private:
  LocalIndex row_ = -1;
  std::vector<V> values_;
  std::vector<LocalIndex> last_rows_;  ///< The last row to have had an entry in each column.
  std::priority_queue<LocalIndex, std::vector<LocalIndex>, std::greater<>> lower_;
  std::vector<LocalIndex> upper_;
};

/// The finished rows of a triangle.
template <class V>
class Triangle {
 public:
  void append(const std::vector<Entry<V>>& row) {
    entries_.insert(entries_.end(), row.begin(), row.end());
    offsets_.push_back(std::ssize(entries_));
  }

  std::span<const Entry<V>> operator[](Index row) const {
    return {entries_.data() + offsets_[row], entries_.data() + offsets_[row + 1]};
  }

 private:
  std::vector<Index> offsets_{0};
  std::vector<Entry<V>> entries_;
};

}  // namespace resolvent::detail::host
