#pragma once

// Systems as applications assemble them, whose residuals say little of their errors.

#include <map>
#include <random>

#include "solver/solving.hpp"

namespace resolvent::testing {

/// A real system in long double, with its exact solution.
struct KnownSystem {
  std::vector<std::map<LocalIndex, long double>> rows;
  std::vector<long double> x;
  std::vector<int> fields = std::vector<int>(x.size());  ///< Of each unknown.

  KnownSystem(Index equations, Index unknowns) : rows(equations), x(unknowns) {}

  /// A conductance between two unknowns, or to the ground if they are the same.
  void connect(Index one, Index other, long double conductance) {
    rows[one][static_cast<LocalIndex>(one)] += conductance;
    if (one == other) return;
    rows[other][static_cast<LocalIndex>(other)] += conductance;
    rows[one][static_cast<LocalIndex>(other)] -= conductance;
    rows[other][static_cast<LocalIndex>(one)] -= conductance;
  }

  void scale_row(Index row, long double factor) {
    for (auto& [column, value] : rows[row]) value *= factor;
  }

  /// Changes the units of the unknowns.
  void scale_columns(const std::vector<long double>& factors) {
    for (auto& row : rows) {
      for (auto& [column, value] : row) value *= factors[column];
    }
    for (std::size_t i = 0; i < x.size(); ++i) x[i] /= factors[i];
  }

  template <class T = double>
  HostMatrix<T> matrix() const {
    HostMatrix<T> a{{std::ssize(x)}};
    for (const auto& row : rows) {
      for (const auto& [column, value] : row) {
        a.columns.push_back(column);
        a.values.push_back(static_cast<Real<T>>(value));
      }
      a.offsets.push_back(a.entries());
    }
    return a;
  }

  /// From the matrix as it is rounded.
  template <class T = double>
  std::vector<T> rhs() const {
    std::vector<T> b;
    for (const auto& row : rows) {
      long double sum = 0;
      for (const auto& [column, value] : row) sum += static_cast<Real<T>>(value) * x[column];
      b.push_back(static_cast<Real<T>>(sum));
    }
    return b;
  }

  /// The largest in any field, over that field's largest entry.
  template <class T>
  double error_of(const std::vector<T>& found) const {
    std::map<int, std::pair<long double, long double>> largest;
    for (std::size_t i = 0; i < x.size(); ++i) {
      auto& [error, size] = largest[fields[i]];
      const long double own = std::abs(exact(found[i]) - x[i]);
      error = own <= error ? error : own;
      size = std::max(size, std::abs(x[i]));
    }
    long double worst = 0;
    for (const auto& [field, own] : largest)
      worst = own.first / own.second <= worst ? worst : own.first / own.second;
    return static_cast<double>(worst);
  }
};

template <class T>
inline constexpr double allowed_error = std::is_same_v<Real<T>, float> ? 1e-2 : 1e-4;

/// Diffusion on a square grid with insulated walls. `conductance(row of the grid)` is that below the row.
template <class Conductance>
KnownSystem insulated_grid(Index side, Conductance conductance) {
  KnownSystem system(side * side, side * side);
  for (Index i = 0; i < side * side; ++i) {
    if (i % side + 1 < side) system.connect(i, i + 1, conductance(i / side));
    if (i + side < side * side)
      system.connect(i, i + side, std::min<long double>(conductance(i / side), conductance(i / side + 1)));
    system.x[i] = 1.5L + std::sin(static_cast<long double>(i % side) / 5) *
                             std::cos(static_cast<long double>(i) / static_cast<long double>(7 * side));
  }
  return system;
}

inline KnownSystem insulated_grid(Index side) {
  return insulated_grid(side, [](Index) { return 1; });
}

/// The first row of the grid is held by a penalty.
inline KnownSystem penalised_grid(Index side, long double penalty) {
  KnownSystem system = insulated_grid(side);
  for (Index i = 0; i < side; ++i) system.connect(i, i, penalty);
  return system;
}

/// Conducting layers float between insulating ones, and x is the same in all. Only the first shows in b.
inline KnownSystem layers(Index side, long double insulation) {
  KnownSystem system =
      insulated_grid(side, [=](Index row) { return row * 5 / side % 2 == 0 ? 1 : insulation; });
  for (Index i = 0; i < side; ++i) system.connect(i, i, 2);
  std::ranges::fill(system.x, 1);
  return system;
}

/// Two grids, weakly coupled, whose unknowns are interleaved and differ in size by that factor.
inline KnownSystem two_fields(Index side, long double factor) {
  const KnownSystem one = penalised_grid(side, 1);
  KnownSystem system(2 * side * side, 2 * side * side);
  for (LocalIndex i = 0; i < side * side; ++i) {
    for (const int field : {0, 1}) {
      for (const auto& [column, value] : one.rows[i])
        system.rows[2 * i + field][2 * column + field] = value * (1 + 2 * field);
      system.rows[2 * i + field][2 * i + 1 - field] = 0.001L / factor;
      system.x[2 * i + field] = field == 0 ? factor * one.x[i] : one.x[side * side - 1 - i];
      system.fields[2 * i + field] = field;
    }
  }
  return system;
}

/// A field with no source of its own, 1e12 times smaller than the one that drives it.
inline KnownSystem driven_field(LocalIndex size) {
  KnownSystem system(2 * size, 2 * size);
  for (LocalIndex i = 0; i < size; ++i) {
    system.connect(i, i, 1);
    system.connect(size + i, size + i, 2);
    if (i > 0) system.connect(size + i - 1, size + i, 1);
    system.rows[size + i][i] = -0x1p-39L;
    system.x[i] = 1;
    system.x[size + i] = 0x1p-40L;
    system.fields[size + i] = 1;
  }
  return system;
}

/// A small field that enters the equations of a large one, but not the other way round.
inline KnownSystem carried_field(Index side) {
  KnownSystem system = two_fields(side, 1e9L);
  for (LocalIndex i = 0; i < 2 * side * side; i += 2) {
    system.rows[i][i + 1] = 0.01L;
    if (i > 0) system.rows[i][i - 1] = 0.01L;
    system.rows[i + 1].erase(i);
  }
  return system;
}

/// Curl curl on the edges of a square grid, plus a small mass. The gradients in x hardly show in b.
inline KnownSystem low_frequency_maxwell(Index side, long double mass) {
  const Index across = side * (side + 1);
  KnownSystem system(2 * across, 2 * across);
  for (Index cell = 0; cell < side * side; ++cell) {
    const Index upright = across + cell + cell / side;
    const std::array<std::pair<Index, int>, 4> edges{
        {{cell, 1}, {cell + side, -1}, {upright, -1}, {upright + 1, 1}}};
    for (const auto& [row, sign] : edges) {
      for (const auto& [column, other_sign] : edges)
        system.rows[row][static_cast<LocalIndex>(column)] += sign * other_sign;
    }
  }
  for (Index i = 0; i < 2 * across; ++i) {
    system.connect(i, i, mass);
    system.x[i] = std::sin(static_cast<long double>(i));
  }
  return system;
}

/// 40 rows in many units for 64 unknowns. x is in the range of Aᴴ, and so has the least norm.
inline KnownSystem wide_system() {
  KnownSystem wide = penalised_grid(8, 1);
  wide.rows.resize(40);
  std::ranges::fill(wide.x, 0);
  for (Index row = 0; row < 40; ++row) {
    for (const auto& [column, value] : wide.rows[row])
      wide.x[column] += value * std::cos(static_cast<long double>(row));
    wide.scale_row(row, std::pow(10.0L, row % 7 * 4));
  }
  return wide;
}

template <class T = double>
Solution<T> solve(const Context& context, const KnownSystem& system, std::string_view options = "") {
  return solve(context, system.matrix<T>(), system.rhs<T>(), parse_options(options));
}

/// A success whose x is right, and whose estimate does not flatter it.
template <class T>
void expect_right(const KnownSystem& system, const Solution<T>& solution) {
  ASSERT_EQ(solution.report.reason, StopReason::converged) << solution.report.detail;
  EXPECT_LE(system.error_of(solution.x), allowed_error<T>);
  ASSERT_TRUE(solution.report.estimated_error.has_value());
  EXPECT_LE(solution.report.estimated_error, allowed_error<T>);
  KnownSystem as_one_field = system;
  std::ranges::fill(as_one_field.fields, 0);
  EXPECT_GE(solution.report.estimated_error, as_one_field.error_of(solution.x) / 10);
}

}  // namespace resolvent::testing
