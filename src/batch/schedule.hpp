#pragma once

// A sparse factorisation as a list of sums, which is made once for all the systems of a pattern.
//
// Unknowns are numbered by their steps, and the pattern is that of A + Aᵀ, so that L(i, k) and U(k, i) share
// a position. Row i has its positions side by side, with the diagonal last. Each entry is one sum, as in
// Crout's method: so no two threads write to one place, and the order of the terms is fixed.

namespace resolvent::detail::batch {

/// An entry that the matrix does not store.
inline constexpr int no_source = -1;

/// Steps that do not depend on each other.
struct Level {
  int first_step;
  int first_sum;
  int mean_terms;   ///< Of an entry's sum.
  int mean_row;     ///< The length of a row of L.
  int mean_column;  ///< And of a column.
};

/// The entries (i, k) and (k, i), for i ≥ k. They are listed by k, with the diagonal first.
struct alignas(16) EntrySum {
  int position;
  int first_term;
  int lower_source;  ///< Among the matrix's values.
  int upper_source;
};

struct alignas(8) EntryPlace {
  int position;
  int step;  ///< i
};

/// For a step m before k: the positions of (i, m) and of (k, m).
struct alignas(8) Term {
  int own;
  int pivot;
};

struct alignas(16) Step {
  int first_position;
  int first_sum;
  int equation;  ///< The matrix's row.
  int unknown;   ///< And its column.
};

/// The levels, the steps and the sums each end with one more, which only bounds the last.
struct ScheduleView {
  int level_count;
  const Level* levels;
  const Step* steps;
  const EntrySum* sums;
  const EntryPlace* places;  ///< For each sum.
  const int* diagonals;      ///< For each sum: the position of its pivot.
  const Term* terms;
  const int* columns;  ///< For each position.
};

}  // namespace resolvent::detail::batch
