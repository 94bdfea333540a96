#pragma once

// Eigenproblems whose eigenvalues have closed forms.

#include <gmock/gmock.h>

#include <map>
#include <numbers>

#include "resolvent/eigenpairs.hpp"
#include "support/devices.hpp"
#include "support/host_matrix.hpp"

namespace resolvent::testing {

using Entries = std::map<std::pair<Index, Index>, double>;

/// A complex type gets DᴴAD for a diagonal D of phases, which has the same eigenvalues.
template <class T>
HostMatrix<T> matrix_of(const Entries& entries, Index rows) {
  HostMatrix<T> matrix{{rows}};
  auto entry = entries.begin();
  for (Index row = 0; row < rows; ++row) {
    for (; entry != entries.end() && entry->first.first == row; ++entry) {
      const double angle = is_complex<T> ? static_cast<double>(entry->first.second - row) : 0;
      matrix.columns.push_back(static_cast<LocalIndex>(entry->first.second));
      matrix.values.push_back(scalar<T>(entry->second * std::cos(angle), entry->second * std::sin(angle)));
    }
    matrix.offsets.push_back(matrix.entries());
  }
  return matrix;
}

struct KnownSpectrum {
  Index rows = 0;
  Entries a{};
  Entries b{};                   ///< Empty for the identity.
  std::vector<double> values{};  ///< They ascend.

  std::vector<double> smallest(Index count) const { return {values.begin(), values.begin() + count}; }
  std::vector<double> largest(Index count) const { return {values.end() - count, values.end()}; }
  std::vector<double> nearest(double shift, Index count) const {
    std::vector<double> chosen = values;
    std::ranges::sort(chosen, {}, [&](double value) { return std::abs(value - shift); });
    chosen.resize(count);
    std::ranges::sort(chosen);
    return chosen;
  }
};

/// The Laplacian on a cube of side³ points, plus a constant. Its eigenvalues come three and six at a time.
inline KnownSpectrum laplacian_cube(Index side, double constant = 0) {
  KnownSpectrum problem{side * side * side};
  for (Index row = 0; row < problem.rows; ++row) {
    problem.a[{row, row}] = 6 + constant;
    double value = 6 + constant;
    for (const Index stride : {Index{1}, side, side * side}) {
      const Index place = row / stride % side;
      if (place > 0) problem.a[{row, row - stride}] = problem.a[{row - stride, row}] = -1;
      value -=
          2 * std::cos(std::numbers::pi * static_cast<double>(place + 1) / static_cast<double>(side + 1));
    }
    problem.values.push_back(value);
  }
  std::ranges::sort(problem.values);
  return problem;
}

enum class BarEnds { free, penalised, identity_rows };

/// Separate steel bars of linear elements, with consistent masses, in SI units.
inline KnownSpectrum steel_bars(Index bars, Index elements, BarEnds ends) {
  constexpr double stiffness = 2e9;
  constexpr double mass = 0.08;
  KnownSpectrum problem{bars * (elements + 1)};
  for (Index first = 0; first < problem.rows; first += elements + 1) {
    for (Index i = first; i < first + elements; ++i) {
      for (const Index row : {i, i + 1}) {
        for (const Index col : {i, i + 1}) {
          problem.a[{row, col}] += row == col ? stiffness : -stiffness;
          problem.b[{row, col}] += mass * (row == col ? 2 : 1) / 6;
        }
      }
    }
    for (const auto& [end, next] :
         {std::pair(first, first + 1), std::pair(first + elements, first + elements - 1)}) {
      if (ends == BarEnds::penalised) problem.a[{end, end}] = 1e30;
      if (ends != BarEnds::identity_rows) continue;
      problem.a[{end, end}] = 1;
      problem.a[{end, next}] = 0;
    }
    const Index held = ends == BarEnds::free ? 0 : 1;
    for (Index mode = held; mode <= elements - held; ++mode) {
      const double cosine =
          std::cos(std::numbers::pi * static_cast<double>(mode) / static_cast<double>(elements));
      problem.values.push_back(6 * stiffness / mass * (1 - cosine) / (2 + cosine));
    }
  }
  std::ranges::sort(problem.values);
  return problem;
}

/// Expects those values, and vectors that the naive product shows to be orthonormal and to have them.
template <class T>
void expect_pairs(const KnownSpectrum& problem, const Eigenpairs<T>& found,
                  const std::vector<double>& expected) {
  ASSERT_TRUE(found.report.converged()) << to_string(found.report);
  ASSERT_EQ(found.values.size(), expected.size());
  const double accuracy = roundoff<T> > 1e-10 ? 1e-3 : 1e-7;
  const double size = std::max(std::abs(expected.front()), std::abs(expected.back()));
  const HostMatrix<T> a = matrix_of<T>(problem.a, problem.rows);
  const HostMatrix<T> b = matrix_of<T>(problem.b, problem.rows);
  std::vector<std::vector<T>> vectors;
  const auto inner = [](const std::vector<T>& x, const std::vector<Exact>& y) {
    Exact sum = 0;
    for (std::size_t i = 0; i < x.size(); ++i) sum += std::conj(exact(x[i])) * y[i];
    return sum;
  };
  for (std::size_t j = 0; j < expected.size(); ++j) {
    SCOPED_TRACE("pair " + std::to_string(j) + ", " + to_string(found.report));
    const PairOutcome& outcome = found.report.pairs[j];
    EXPECT_TRUE(outcome.converged);
    EXPECT_NEAR(found.values[j], expected[j], accuracy * size);
    EXPECT_NEAR(found.values[j], expected[j], outcome.estimated_error + 4 * outcome.rounding_error);
    const std::vector<T>& x = vectors.emplace_back(found.vectors.column(j).to_host());
    const std::vector<Exact> bx = problem.b.empty() ? std::vector<Exact>(x.begin(), x.end()) : b.times(x);
    EXPECT_NEAR(inner(x, a.times(x)).real(), expected[j], accuracy * size);
    for (std::size_t i = 0; i <= j; ++i)
      EXPECT_NEAR(std::abs(inner(vectors[i], bx)), i == j ? 1 : 0, accuracy);
  }
}

}  // namespace resolvent::testing
