#pragma once

// Small problems, and naive dense code in higher precision to check their factors against.

#include <gmock/gmock.h>

#include "factor/incomplete/host_factors.hpp"
#include "resolvent/error.hpp"
#include "support/host_matrix.hpp"

namespace resolvent::testing {

using namespace detail::host;  // NOLINT(google-build-using-namespace)
using Cause = FactorisationError::Cause;
using Dense = std::vector<std::vector<Exact>>;

inline PatternView view(const HostPattern& pattern) { return {pattern.offsets, pattern.columns}; }

/// The same entries and the diagonal, sorted and with no repeats.
HostPattern canonical(const HostPattern& pattern);

/// A fixed shuffle, which is not its own inverse.
Order shuffled_order(Index rows);

/// Unknown order[k] becomes unknown k.
HostPattern renumbered(const HostPattern& pattern, const Order& order);

/// Fails unless the rows ascend, do not repeat and hold the diagonal.
void expect_canonical(PatternView pattern);

/// From its rows. Zeros are stored only on the diagonal.
template <class T>
HostMatrix<T> square_matrix(const std::vector<std::vector<double>>& rows) {
  HostMatrix<T> matrix{canonical(small_matrix<T>(rows))};
  matrix.for_each_entry(
      [&](Index row, Index k) { matrix.values.push_back(scalar<T>(rows[row][matrix.columns[k]])); });
  return matrix;
}

template <class T>
Dense to_dense(PatternView pattern, const std::vector<T>& values) {
  Dense dense(pattern.rows(), std::vector<Exact>(pattern.rows()));
  for (Index row = 0; row < pattern.rows(); ++row) {
    for (Index k = pattern.offsets[row]; k < pattern.offsets[row + 1]; ++k) {
      dense[row][pattern.columns[k]] = exact(values[k]);
    }
  }
  return dense;
}

/// The largest entry of A − (D + L) D⁻¹ (D + U), each relative to its row of |D + L| |D⁻¹| |D + U|.
long double product_error(const Dense& a, const Dense& factors, const Order& order);

template <class T>
void expect_exact_factors(const HostMatrix<T>& a, const Factors<T>& factors) {
  ASSERT_EQ(factors.pattern.view().rows(), a.rows());
  ASSERT_EQ(factors.values.size(), factors.pattern.columns.size());
  ASSERT_EQ(std::ssize(factors.order), a.rows());
  expect_canonical(factors.pattern.view());
  EXPECT_LE(product_error(to_dense(view(a), a.values), to_dense(factors.pattern.view(), factors.values),
                          factors.order),
            8 * roundoff<T>);
}

/// D + L + U of ILUT.
Dense dense_threshold_factors(const Dense& a, const Order& order, double drop_tolerance, Index max_row_fill);

HostPattern dense_fill_pattern(const HostPattern& pattern, const Order& order, int levels);

/// Fails unless the call throws FactorisationError with this cause and index, and names the index.
void expect_refusal(const std::function<void()>& call, Cause cause, Index index);

void expect_input_error(const std::function<void()>& call, const std::string& words);

}  // namespace resolvent::testing
