#pragma once

#include "sparse/split/split_matrix.hpp"

namespace resolvent::detail {

/// The triplets of all ranks, in the order of the ranks, are one list, and their values a distributed vector.
/// Those that belong in a rank's rows, but that others hold, are its ghosts in that vector. The blocks'
/// origins count a rank's own triplets, and then these ghosts.
struct SplitTriplets {
  RowLayout rows;
  std::shared_ptr<const HaloPlan> column_plan;
  HaloPlan value_plan;
  MappedPattern local;
  MappedPattern off_rank;
};

// All of these are collective.

SplitTriplets analyse_triplets(const RowLayout& rows, const RowLayout& cols, IndexSpan row_indices,
                               IndexSpan column_indices, Memory where, bool skips_negative = false);

/// A matrix that shares the patterns' arrays. Its values are yet to be written.
template <class T>
SharedSplit<T> matrix_on(const SplitTriplets& pattern, SparseFormat format = SparseFormat::automatic);

/// `values` belongs to the local context, and has one for each of this rank's triplets.
template <class T>
void gather_values(const SplitTriplets& pattern, const Vector<T>& values, const SplitMatrix<T>& matrix,
                   Gather how = Gather::replace);

}  // namespace resolvent::detail
