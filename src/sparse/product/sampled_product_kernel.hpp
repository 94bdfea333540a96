#pragma once

#include "dense/panel.hpp"

namespace resolvent::detail {

/// A thread has one entry of one product, and adds its terms in the order of the columns. Neighbouring
/// threads take neighbouring entries, which mostly share a row of `left`.
template <class V>
struct SampleProduct {
  const LocalIndex* rows;
  const LocalIndex* columns;
  Panel<const V> left;
  Panel<const V> right;
  Panel<V> values;
  Index terms;  ///< The columns in a group.

  RV_KERNEL void operator()(Index index) const {
    const Index group = values.cols == 1 ? 0 : index / values.rows;
    const Index k = index - group * values.rows;
    const Index i = rows[k];
    const Index j = columns[k];
    Wide<V> sum{};
    for (Index c = group * terms; c < (group + 1) * terms; ++c) sum += widen(left(i, c)) * widen(right(j, c));
    values(k, group) = static_cast<V>(sum);
  }
};

}  // namespace resolvent::detail
