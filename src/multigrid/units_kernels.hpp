#pragma once

#include "sparse/for_each_row.hpp"

namespace resolvent::detail {

template <class R>
struct SumFieldExponents {
  using Sum = double;
  const R* scales;
  int block;
  int field;

  RV_KERNEL void operator()(Index node, Sum& sum) const { sum += std::ilogb(scales[node * block + field]); }
};

template <class R>
struct ScaleField {
  R* scales;
  int block;
  int field;
  R factor;

  RV_KERNEL void operator()(Index node) const { scales[node * block + field] *= factor; }
};

/// A step of l1-Jacobi on A g = 0, within each field, from ones if there is no g yet. No entry falls by more
/// than half, so g stays positive. A row is marked if its neighbours would make it negative.
template <class L>
struct RelaxScales {
  static constexpr int entries_per_lane = 8;
  using R = RealOf<L>;
  enum Total { own, others, norm };
  using Sum = Sums<R, 3>;
  struct Entry {
    LocalIndex column = 0;
    R value = 0;
    R scale = 0;
  };

  Csr<L> matrix;
  int block;
  const R* before;
  R* after;
  float* marks;

  RV_KERNEL R scale_of(Index row) const { return before != nullptr ? before[row] : 1; }

  RV_KERNEL static bool skips(Index /*row*/) { return false; }
  RV_KERNEL Entry load(Index /*row*/, Index k) const {
    return {matrix.columns[k], real(matrix.values[k]), scale_of(matrix.columns[k])};
  }
  RV_KERNEL void add(Index row, Index /*k*/, const Entry& entry, Sum& sum) const {
    if ((entry.column - static_cast<int>(row)) % block != 0) return;
    const R term = entry.value * entry.scale;
    sum[own] += entry.column == row ? term : 0;
    sum[others] += entry.column == row ? 0 : term;
    sum[norm] += std::abs(entry.value);
  }
  RV_KERNEL void finish(Index row, const Sum& sum) const {
    constexpr R omega = 1.5;
    const R step = sum[norm] > 0 ? omega * (sum[own] + sum[others]) / sum[norm] : 0;
    after[row] = std::fmax(scale_of(row) - step, scale_of(row) / 2);
    marks[row] = sum[others] > 0 ? 1 : 0;
  }
};

}  // namespace resolvent::detail
