#pragma once

// The kernels of DenseMatrix's norms.

#include "dense/line_sums.hpp"
#include "dense/panel.hpp"
#include "vector/reductions.hpp"

namespace resolvent::detail {

template <class V>
struct SquareInColumn {
  using Sum = SumOfSquares;
  Panel<const V> a;

  RV_KERNEL V operator()(Index col, Index row) const { return a(row, col); }
  RV_KERNEL static void add(Sum& sum, V value) { sum.add(value); }
};

/// Entry k of a line is data[line × line_step + k × entry_step].
template <class V>
struct ModulusInLine {
  using Sum = double;
  const V* data;
  Index line_step;
  Index entry_step;

  RV_KERNEL V operator()(Index line, Index k) const { return data[line * line_step + k * entry_step]; }
  RV_KERNEL static void add(Sum& sum, V value) { sum += modulus(widen(value)); }
};

struct LargestLineSum {
  /// Once a NaN is met, it stays.
  struct Sum {
    double largest = 0;

    RV_KERNEL Sum& operator+=(const Sum& other) {
      if (other.largest > largest || std::isnan(other.largest)) largest = other.largest;
      return *this;
    }
  };

  LineSums<double> sums;
  RV_KERNEL void operator()(Index line, Sum& sum) const { sum += Sum{sums(line)}; }
};

struct TotalOfSquares {
  using Sum = SumOfSquares;
  const SumOfSquares* partials;
  RV_KERNEL void operator()(Index i, Sum& sum) const { sum += partials[i]; }
};

template <class R>
struct RootOfLineSum {
  LineSums<SumOfSquares> sums;
  RV_KERNEL R operator()(Index line) const { return static_cast<R>(sums(line).root()); }
};

}  // namespace resolvent::detail
