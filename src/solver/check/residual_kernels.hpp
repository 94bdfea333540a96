#pragma once

#include "operator/column_kernels.hpp"
#include "operator/row_weights.hpp"
#include "sparse/product/long_rows.hpp"
#include "vector/reductions.hpp"

namespace resolvent::detail {

struct ResidualSums {
  SumOfSquares plain;
  SumOfSquares weighted;
  Highest<double> largest;
  Highest<double> x_largest;

  RV_KERNEL ResidualSums& operator+=(const ResidualSums& other) {
    plain += other.plain;
    weighted += other.weighted;
    largest += other.largest;
    x_largest += other.x_largest;
    return *this;
  }
};

/// r = b − Ax, where r holds Ax, or x is zero; with its norms.
template <class V>
struct FormResidual {
  static constexpr int occupancy = 4;
  using Sum = ResidualSums;
  const V* b;
  V* r;
  bool x_is_zero;
  RowWeights weights;
  const V* x;  ///< Null unless it is as long as r, and its largest entry is wanted.

  struct Loaded {
    V residual;
    V x;
    double weight;
  };
  RV_KERNEL Loaded load(Index i) const {
    return {x_is_zero ? b[i] : b[i] - r[i], x != nullptr ? x[i] : V{}, weights(i)};
  }

  RV_KERNEL void operator()(Index i, const Loaded& own, Sum& sum) const {
    r[i] = own.residual;
    const double weighted = own.weight * modulus(widen(own.residual));
    sum.plain.add(own.residual);
    sum.weighted.add(weighted);
    sum.largest += {weighted};
    sum.x_largest += {size_of(own.x)};
  }
};

/// A sum of products in twice the precision of its factors.
template <class V>
struct DoubledSum {
  Wide<V> total{};

  RV_KERNEL void add(V a, V b) { total += widen(a) * widen(b); }
  RV_KERNEL DoubledSum& operator+=(const DoubledSum& other) {
    total += other.total;
    return *this;
  }
  RV_KERNEL V rounded() const { return static_cast<V>(total); }
};

/// The rounding errors of each product and each sum are added up apart (Ogita, Rump and Oishi's Dot2).
template <>
struct DoubledSum<double> {
  double total = 0;
  double errors = 0;

  RV_KERNEL void add(double a, double b) {
    const double product = unfused_product(a, b);
    *this += {product, std::fma(a, b, -product)};
  }
  RV_KERNEL DoubledSum& operator+=(const DoubledSum& other) {
    const double sum = total + other.total;
    const double part = sum - total;
    errors += (total - (sum - part)) + (other.total - part) + other.errors;
    total = sum;
    return *this;
  }
  RV_KERNEL double rounded() const { return total + errors; }
};

template <>
struct DoubledSum<Complex<double>> {
  Sums<DoubledSum<double>, 2> parts;

  RV_KERNEL void add(Complex<double> a, Complex<double> b) {
    parts[0].add(a.re, b.re);
    parts[0].add(-a.im, b.im);
    parts[1].add(a.re, b.im);
    parts[1].add(a.im, b.re);
  }
  RV_KERNEL DoubledSum& operator+=(const DoubledSum& other) {
    parts += other.parts;
    return *this;
  }
  RV_KERNEL Complex<double> rounded() const { return {parts[0].rounded(), parts[1].rounded()}; }
};

/// r = b − Ax, summed in twice the precision. In single, the rounding is as large as the usual tolerances,
/// and could hide a residual that misses them. In double it can be the same in every row, which an
/// ill-conditioned matrix amplifies. A row takes a lane, or the warp if it is long.
template <class V>
struct WideResidual {
  static constexpr int occupancy = 4;
  Csr<V> matrix;
  Csr<V> off_rank;  ///< With no entries on one rank.
  const V* b;
  const V* x;  ///< With its ghosts.
  V* r;

  RV_KERNEL DoubledSum<V> products(Index row, int first, int step) const {
    DoubledSum<V> sum{};
    const auto add = [&](const Csr<V>& block, const V* part) {
      for (Index k = block.begin(row) + first, end = block.end(row); k < end; k += step)
        sum.add(block.values[k], part[block.columns[k]]);
    };
    add(matrix, x);
    if (off_rank.entries > 0) add(off_rank, x + matrix.cols);
    return sum;
  }

  RV_KERNEL Index length(Index row) const {
    return matrix.length(row) + (off_rank.entries > 0 ? off_rank.length(row) : 0);
  }

  template <class Warp>
  RV_KERNEL void operator()(Warp warp, Index slice) const {
    const auto finish = [&](Index row, DoubledSum<V> sum) {
      sum.add(b[row], V{-1});
      r[row] = -sum.rounded();
    };
    LaneMask long_rows = warp.ballot([&](int lane) { return is_long(length(slice * warp_size + lane)); });
    warp.each([&](int lane) {
      const Index row = slice * warp_size + lane;
      if (row < matrix.rows && !has_lane(long_rows, lane)) finish(row, products(row, 0, 1));
    });
    for (; long_rows != 0; long_rows &= long_rows - 1) {
      const Index row = slice * warp_size + first_lane(long_rows);
      auto sums = warp.template per_lane<DoubledSum<V>>();
      warp.each([&](int lane) { sums[lane] = products(row, lane, warp_size); });
      warp.sum_groups(sums, warp_size);
      warp.each([&](int lane) {
        if (lane == 0) finish(row, sums[lane]);
      });
    }
  }
};

/// x + scale × correction.
template <class V>
struct Corrected {
  const V* x;
  const V* correction;
  double scale;

  RV_KERNEL V operator()(Index i) const { return static_cast<V>(widen(x[i]) + scale * widen(correction[i])); }
};

}  // namespace resolvent::detail
