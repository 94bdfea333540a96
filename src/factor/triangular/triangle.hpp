#pragma once

#include "factor/elimination.hpp"

namespace resolvent::detail {

enum class Sweep { forward, backward };

/// The steps of a sweep: those of the elimination for L, and the reverse for U.
struct SweepOrder {
  Sweep sweep;
  Index rows;
  const Index* order;
  const LocalIndex* ranks;

  RV_KERNEL Index oriented(Index step) const { return sweep == Sweep::forward ? step : rows - 1 - step; }
  RV_KERNEL Index row_at(Index step) const { return order[oriented(step)]; }
  RV_KERNEL Index step_of(Index row) const { return oriented(ranks[row]); }
};

/// The pattern of L or of U. A row lists the unknowns that it needs, in the order in which a sweep finds
/// them.
struct TriangleView : Pattern {
  const Index* origins = nullptr;  ///< Each entry's position in D + L + U.
};

class TrianglePattern {
 public:
  /// The elimination must outlive it.
  TrianglePattern(Backend& backend, const Pattern& factors, const Elimination& elimination, Sweep sweep);

  const SweepOrder& order() const { return order_; }
  TriangleView view() const {
    return {{order_.rows, order_.rows, columns_.size(), offsets_.data(), columns_.data()}, origins_.data()};
  }

 private:
  SweepOrder order_;
  Buffer<Index> offsets_;
  Buffer<LocalIndex> columns_;
  Buffer<Index> origins_;
};

struct CountTriangle {
  Pattern factors;
  SweepOrder order;

  RV_KERNEL Index operator()(Index row) const {
    Index count = 0;
    const Index step = order.step_of(row);
    for (Index k = factors.begin(row), end = factors.end(row); k < end; ++k) {
      count += order.step_of(factors.columns[k]) < step ? 1 : 0;
    }
    return count;
  }
};

/// Lists the entries by column, in the sweep's direction, and finds a row for which that is not their order.
struct ListTriangle {
  static constexpr int occupancy = 2;  // Each thread walks its own rows, whose cache lines must stay in L1.
  using Sum = FirstIndex;
  Pattern factors;
  SweepOrder order;
  const Index* offsets;
  LocalIndex* columns;
  Index* origins;

  RV_KERNEL void operator()(Index row, Sum& out_of_order) const {
    const Index direction = order.sweep == Sweep::forward ? 1 : -1;
    const Index own_step = order.step_of(row);
    Index k = direction > 0 ? factors.begin(row) : factors.end(row) - 1;
    for (Index next = offsets[row], end = offsets[row + 1], previous = -1; next < end; k += direction) {
      const Index step = order.step_of(factors.columns[k]);
      if (step >= own_step) continue;
      out_of_order.note(row, step < previous);
      previous = step;
      columns[next] = factors.columns[k];
      origins[next++] = k;
    }
  }
};

/// key = row × rows + the column's step.
struct ListStepKeys {
  Pattern triangle;
  SweepOrder order;
  Index* keys;

  RV_KERNEL void operator()(Index row) const {
    for (Index k = triangle.begin(row), end = triangle.end(row); k < end; ++k) {
      keys[k] = row * triangle.rows + order.step_of(triangle.columns[k]);
    }
  }
};

template <class V>
struct ValueOfOrigin {
  const V* values;
  const Index* origins;
  RV_KERNEL V operator()(Index k) const { return values[origins[k]]; }
};

}  // namespace resolvent::detail
