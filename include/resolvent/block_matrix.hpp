#pragma once

#include <vector>

#include "resolvent/field.hpp"
#include "resolvent/sparse_operations.hpp"

namespace resolvent {

template <Scalar T>
struct BlockMatrix {
  DerivedMatrix<T> matrix;    ///< It follows the blocks' values.
  std::vector<Field> fields;  ///< One for each row of blocks, for Solver::set_fields().
};

/// Joins a square array of blocks, given by rows, as in {{&a, &bt}, {&b, nullptr}}. A null block is zero.
/// A rank's unknowns are its own of the first field, then its own of the second, and so on. Collective.
template <Scalar T>
BlockMatrix<T> block_matrix(const std::vector<std::vector<const SparseMatrix<T>*>>& blocks);

}  // namespace resolvent
