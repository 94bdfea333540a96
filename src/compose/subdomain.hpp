#pragma once

#include "sparse/split/ghost_rows.hpp"
#include "sparse/split/split_matrix.hpp"

namespace resolvent::detail {

/// The part of a distributed matrix that one rank solves with, as a matrix of its own. Its unknowns are the
/// rank's own, followed by the plan's ghosts. The matrix must outlive it. All calls that do work are
/// collective.
template <class T>
class Subdomain {
 public:
  /// The rank's rows, and those up to so many couplings away. The matrix is square.
  static Subdomain overlapping(const SplitMatrix<T>& whole, Index overlap);
  /// All of the matrix on the first rank, in its own order, and none of it on the others.
  static Subdomain gathered(const SplitMatrix<T>& whole);

  const SharedStorage<T>& matrix() const { return matrix_; }
  const HaloPlan& plan() const { return plan_; }

  /// Gives the matrix the current values, which the caller guards.
  void follow_values();

 private:
  struct Copying {
    JoinedRows joined;
    GhostRows rows;
    MappedPattern selection;
  };

  Subdomain(const SplitMatrix<T>& whole, HaloPlan plan) : whole_(whole), plan_(std::move(plan)) {}
  void select(JoinedRows joined, const HaloPlan& rows, bool is_empty);

  const SplitMatrix<T>& whole_;
  HaloPlan plan_;
  std::optional<Copying> copying_;  // Empty if the matrix is the local block.
  SharedStorage<T> matrix_;
};

}  // namespace resolvent::detail
