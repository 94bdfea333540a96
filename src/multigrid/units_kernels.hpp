#pragma once

#include "sparse/for_each_row.hpp"
#include "vector/operator.hpp"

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

/// A dense row c with nothing on its diagonal is a constraint. Its multiplier's scale g becomes so small that
/// cⱼ g / gⱼ is about `faint`.
template <class L>
struct ShrinkMultipliers {
  static constexpr int entries_per_lane = 8;
  static constexpr double faint = 0x1p-20;
  using R = RealOf<L>;
  enum Total { diagonal, weighted, squares };
  using Sum = Sums<double, 3>;
  struct Entry {
    LocalIndex column = 0;
    R size = 0;
    R scale = 0;
  };

  Csr<L> matrix;
  Index longest_sparse;
  const R* before;
  R* after;

  RV_KERNEL bool skips(Index row) const { return matrix.length(row) <= longest_sparse; }
  RV_KERNEL Entry load(Index /*row*/, Index k) const {
    return {matrix.columns[k], modulus(matrix.values[k]), before[matrix.columns[k]]};
  }
  RV_KERNEL static void add(Index row, Index /*k*/, const Entry& entry, Sum& sum) {
    sum[diagonal] += entry.column == row ? entry.size : 0;
    sum[weighted] += double{entry.size} * entry.scale;
    sum[squares] += double{entry.size} * entry.size;
  }
  RV_KERNEL void finish(Index row, const Sum& sum) const {
    if (sum[diagonal] == 0 && sum[squares] > 0)
      after[row] = static_cast<R>(faint * sum[weighted] / sum[squares]);
  }
};

/// A constraint has a norm of about 1, so on every level its multiplier's smoothing weight is about `faint`.
template <class R>
struct MarkMultipliers {
  const R* weights;
  int block;
  float* marks;

  RV_KERNEL void operator()(Index node) const {
    constexpr R far_below_one = 0x1p-12;
    bool has_one = false;
    for (int k = 0; k < block; ++k) {
      const R weight = weights[node * block + k];
      has_one = has_one || (weight > 0 && weight < far_below_one);
    }
    for (int k = 0; has_one && k < block; ++k) marks[node * block + k] = 1;
  }
};

/// A penalty's row has a far larger diagonal than the rest. Its scale g becomes as much below its neighbours'
/// as Σ |aᵢⱼ| gⱼ is below g. Its entries in the given near-null vectors become 0.
template <class L>
struct ShrinkPenalties {
  static constexpr int entries_per_lane = 8;
  using R = RealOf<L>;
  enum Total { diagonal, weighted, sizes };
  using Sum = Sums<double, 3>;
  using Entry = typename ShrinkMultipliers<L>::Entry;

  Csr<L> matrix;
  const R* before;
  R* after;
  Columns<Wide<L>> vectors;

  RV_KERNEL static bool skips(Index /*row*/) { return false; }
  RV_KERNEL Entry load(Index /*row*/, Index k) const {
    return {matrix.columns[k], modulus(matrix.values[k]), before[matrix.columns[k]]};
  }
  RV_KERNEL static void add(Index row, Index /*k*/, const Entry& entry, Sum& sum) {
    const double size = entry.column == row ? 0 : entry.size;
    sum[diagonal] += entry.size - size;
    sum[weighted] += size * entry.scale;
    sum[sizes] += size;
  }
  RV_KERNEL void finish(Index row, const Sum& sum) const {
    constexpr double dominance = 1e5;
    if (sum[sizes] == 0 || dominance * sum[weighted] > sum[diagonal] * before[row]) return;
    after[row] = static_cast<R>(sum[weighted] / std::sqrt(sum[sizes]));
    for (int j = 0; j < vectors.count; ++j) vectors[j][row] = {};
  }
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
