#pragma once

// Distributed objects beside their twins on one rank.

#include <gmock/gmock.h>

#include <functional>

#include "resolvent/dense_matrix.hpp"
#include "support/ranks.hpp"
#include "support/scalars.hpp"

namespace resolvent::testing {

using RealAndComplex = ::testing::Types<double, std::complex<float>>;

/// Each group of ranks, and then each rank on its own with no MPI.
inline void on_every_context(const std::function<void(const Context&)>& test) {
  on_every_group(test);
  SCOPED_TRACE("a plain context");
  on_every_device(test);
}

/// A distributed object, and one with the same values that this rank holds whole.
template <class Container>
struct Twins {
  Container split;
  Container whole;

  /// Does the same to both.
  template <class Work, class... Others>
  void each(Work work, Others&... others) {
    work(split, others.split...);
    work(whole, others.whole...);
  }
};

template <class T>
Twins<Vector<T>> random_vectors(const RowLayout& rows, int seed) {
  Twins<Vector<T>> x{Vector<T>(rows), Vector<T>(rows.context().local(), rows.rows())};
  x.each([&](Vector<T>& v) { v.set_random(seed); });
  return x;
}

template <class T>
Twins<DenseMatrix<T>> random_matrices(const RowLayout& rows, Index cols, int seed) {
  Twins<DenseMatrix<T>> a{DenseMatrix<T>(rows, cols),
                          DenseMatrix<T>(rows.context().local(), rows.rows(), cols)};
  a.each([&](DenseMatrix<T>& m) { m.set_random(seed); });
  return a;
}

template <class T>
::testing::AssertionResult is_near(T found, T expected, double roundings = 64) {
  if (std::abs(found - expected) <= roundings * roundoff<T> * (1 + std::abs(expected)))
    return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << found << " is not " << expected;
}

/// Whether this rank's rows are those of the whole. By default they must be equal.
template <class T>
::testing::AssertionResult is_part_of(const DenseMatrix<T>& split, const DenseMatrix<T>& whole,
                                      double roundings = 0) {
  if (split.rows() != whole.rows() || split.cols() != whole.cols())
    return ::testing::AssertionFailure() << "the size is " << split.rows() << " × " << split.cols();
  const RowLayout rows = split.row_layout();
  const auto found = split.host_read();
  const auto expected = whole.host_read();
  for (Index j = 0; j < split.cols(); ++j) {
    for (Index i = 0, first = rows.first_row(), count = rows.local_rows(); i < count; ++i) {
      if (auto result = is_near(found(i, j), expected(first + i, j), roundings); !result)
        return result << ", at (" << first + i << ", " << j << ")";
    }
  }
  return ::testing::AssertionSuccess();
}

template <class T>
::testing::AssertionResult is_part_of(const Vector<T>& split, const Vector<T>& whole, double roundings = 0) {
  if (split.size() != whole.size()) return ::testing::AssertionFailure() << "the size is " << split.size();
  const std::vector<T> expected = whole.to_host();
  Index i = split.row_layout().first_row();
  for (const T found : split.host_read()) {
    if (auto result = is_near(found, expected[i], roundings); !result) return result << ", at " << i;
    ++i;
  }
  return ::testing::AssertionSuccess();
}

template <class Container>
::testing::AssertionResult agree(const Twins<Container>& twins, double roundings = 0) {
  return is_part_of(twins.split, twins.whole, roundings);
}

/// The message of the error that the work throws.
template <class Thrown>
std::string message_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const Thrown& error) {
    return error.what();
  }
  return "nothing was thrown";
}

/// Every third of the other ranks' rows, from the last down.
inline std::vector<Index> descending_ghosts(const RowLayout& rows, int rank) {
  std::vector<Index> ghosts;
  for (Index i = rows.rows() - 1; i >= 0; i -= 3) {
    if (rows.owner(i) != rank) ghosts.push_back(i);
  }
  return ghosts;
}

}  // namespace resolvent::testing

#define EXPECT_REFUSED(statement, Thrown, words) \
  EXPECT_THAT(message_of<Thrown>([&] { static_cast<void>(statement); }), ::testing::HasSubstr(words))
