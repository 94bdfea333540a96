#pragma once

#include <string>
#include <vector>

#include "resolvent/io.hpp"

namespace resolvent::cli {

/// Whether an object that follows a matrix is a right-hand side or a guess. In a PETSc file a sparse one is
/// another matrix.
bool holds_columns(const ObjectInfo& object);

/// The columns that an object gives for vectors of so many rows: its own, or one if it is a single row of
/// that length. It is 0 if the object does not fit.
Index columns_given(const ObjectInfo& object, Index rows);

/// Reads the next objects, which must fit, side by side into one matrix.
template <Scalar T>
DenseMatrix<T> read_columns(const Context& context, FileReader& file, std::size_t objects, Index rows);

}  // namespace resolvent::cli
