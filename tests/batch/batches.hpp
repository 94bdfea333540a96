#pragma once

// Batches on the host with known solutions, and the comparison of what the solver finds with those.

#include <gmock/gmock.h>

#include "resolvent/batch_solver.hpp"
#include "support/devices.hpp"
#include "support/host_matrix.hpp"

namespace resolvent::testing {

/// Every entry, row by row.
inline HostPattern full_pattern(int rows) { return blocked(from_rows(1, {{0}}), rows, rows); }

template <class T>
struct BatchSolution {
  std::vector<T> x;
  std::vector<BatchOutcome> outcomes;
  std::vector<Index> failures;
  std::vector<std::string> attempts;
};

template <class T>
struct HostBatch {
  HostPattern pattern;
  bool is_dense;
  std::vector<T> values;
  BatchOperands operands{.matrices = EntryOrder::row_major};
  std::vector<T> units = std::vector<T>(pattern.rows(), T(1));  ///< Of each unknown.

  Index rows() const { return pattern.rows(); }
  Index count() const { return std::ssize(values) / pattern.entries(); }
  T* matrix(Index system) { return values.data() + system * pattern.entries(); }

  Index place(Index system, Index row, Index column) const {
    const bool by_rows = operands.right_hand_sides == EntryOrder::row_major;
    return system * rows() * operands.columns +
           (by_rows ? row * operands.columns + column : column * rows() + row);
  }

  /// `change(value, row, column)` for each entry of one system.
  template <class Change>
  void change(Index system, Change change) {
    pattern.for_each_entry([&](Index row, Index k) { change(matrix(system)[k], row, pattern.columns[k]); });
  }

  /// Scales each row and each unknown by its own power of ten, up to that many digits either way.
  void use_other_units(int digits) {
    const auto scale = [&](Index i, int salt) {
      return static_cast<Real<T>>(
          std::pow(10.0, static_cast<double>((i * i * 7 + i * salt) % (2 * digits + 1) - digits)));
    };
    for (Index j = 0; j < rows(); ++j) units[j] = 1 / scale(j, 3);
    for (Index system = 0; system < count(); ++system)
      change(system, [&](T& value, Index i, Index j) { value *= scale(i + 2, 5) * scale(j, 3); });
  }

  std::vector<T> expected() const {
    std::vector<T> x = random_values<T>(count() * rows() * operands.columns, 7);
    each_unknown([&](Index, Index row, Index at) { x[at] *= units[row]; });
    return x;
  }

  /// form(A) x, summed in higher precision.
  std::vector<T> right_hand_sides() const {
    using Sum = std::conditional_t<is_complex<T>, std::complex<double>, long double>;
    const std::vector<T> x = expected();
    const bool swaps = (operands.form == Form::transposed || operands.form == Form::adjoint) !=
                       (is_dense && operands.matrices == EntryOrder::column_major);
    std::vector<Sum> sums(x.size());
    const T* value = values.data();
    for (Index system = 0; system < count(); ++system) {
      pattern.for_each_entry([&](Index i, Index k) {
        Sum entry(*value++);
        if constexpr (is_complex<T>) {
          if (operands.form == Form::adjoint || operands.form == Form::conjugated) entry = std::conj(entry);
        }
        const Index j = pattern.columns[k];
        for (Index column = 0; column < operands.columns; ++column)
          sums[place(system, swaps ? j : i, column)] += entry * Sum(x[place(system, swaps ? i : j, column)]);
      });
    }
    return {sums.begin(), sums.end()};
  }

  BatchSolver<T> solver(const Context& context, std::string_view options = "") const {
    if (is_dense) return {context, rows(), options};
    return {HostMatrix<T>{pattern, std::vector<T>(pattern.entries())}.on(context), options};
  }

  BatchSolution<T> solve(const Context& context, BatchSolver<T>& solver, const std::vector<T>& b) const {
    Vector<T> x = poisoned<T>(context, std::ssize(b));
    const BatchReport report = solver.solve(Vector<T>(context, values), Vector<T>(context, b), x, operands);
    BatchSolution<T> found{x.to_host(), report.outcomes.to_host(), report.failures};
    for (const BatchAttempt& attempt : report.attempts) found.attempts.push_back(attempt.method);
    return found;
  }

  BatchSolution<T> solve(const Context& context, std::string_view options = "") const {
    BatchSolver<T> own = solver(context, options);
    return solve(context, own, right_hand_sides());
  }

  /// Just those systems fail. Each of the others has an error that is small in the units of each unknown, and
  /// no greater than its estimate allows. Every x is finite.
  void expect(const BatchSolution<T>& found, const std::vector<Index>& failures = {},
              double allowed = std::sqrt(static_cast<double>(roundoff<T>)) * 30) const {
    ASSERT_EQ(found.failures, failures);
    const std::vector<T> x = expected();
    std::vector<double> errors(count()), plain_errors(count()), sizes(count());
    each_unknown([&](Index system, Index row, Index at) {
      ASSERT_TRUE(std::isfinite(std::abs(found.x[at]))) << "system " << system;
      errors[system] = std::max<double>(errors[system], std::abs((found.x[at] - x[at]) / units[row]));
      plain_errors[system] = std::max<double>(plain_errors[system], std::abs(found.x[at] - x[at]));
      sizes[system] = std::max<double>(sizes[system], std::abs(x[at]));
    });
    for (Index system = 0; system < count(); ++system) {
      const BatchOutcome& outcome = found.outcomes[system];
      const bool fails = std::ranges::count(failures, system) > 0;
      ASSERT_EQ(outcome.reason != StopReason::converged, fails) << "system " << system;
      if (fails) continue;
      ASSERT_LE(errors[system], allowed) << "system " << system;
      ASSERT_LE(plain_errors[system], 2 * outcome.estimated_error * sizes[system]) << "system " << system;
    }
  }

  /// `visit(system, row, place)`
  template <class Visit>
  void each_unknown(Visit visit) const {
    for (Index system = 0; system < count(); ++system) {
      for (Index column = 0; column < operands.columns; ++column) {
        for (Index row = 0; row < rows(); ++row) visit(system, row, place(system, row, column));
      }
    }
  }
};

/// Each has a large entry in each row and column, off the diagonal, so it is well conditioned but needs
/// pivoting.
template <class T>
HostBatch<T> dense_batch(int rows, Index count) {
  HostBatch<T> batch{full_pattern(rows), true, random_values<T>(count * rows * rows, rows)};
  for (Index system = 0; system < count; ++system) {
    batch.change(system, [&](T& value, Index i, Index j) {
      if (i == j && rows > 1) value = 0;
      if ((i + 1 + system % std::max(rows - 1, 1)) % rows == j)
        value += static_cast<Real<T>>(2 + 2 * std::sqrt(rows));
    });
  }
  return batch;
}

/// Diagonally dominant, and each with another diagonal.
template <class T>
HostBatch<T> dominant_batch(const HostPattern& pattern, Index count, Symmetry symmetry,
                            bool is_dense = false) {
  HostBatch<T> batch{pattern, is_dense};
  const std::vector<T> values = dominant_matrix<T>(pattern, symmetry).values;
  for (Index system = 0; system < count; ++system) {
    batch.values.insert(batch.values.end(), values.begin(), values.end());
    batch.change(system, [&](T& value, Index i, Index j) {
      if (i == j) value *= static_cast<Real<T>>(1 + static_cast<double>((system + i) % 5) / 16);
    });
  }
  return batch;
}

}  // namespace resolvent::testing
