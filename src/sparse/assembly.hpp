#pragma once

// From the user's arrays to a checked CSR matrix. All the work is done on the context's device.

#include "resolvent/sparse_matrix.hpp"
#include "sparse/patterns.hpp"

namespace resolvent::detail {

/// What the three ways of making a matrix are given. `first` is the row offsets, or each triplet's row.
template <class T>
struct UserArrays {
  const Context& context;
  Index rows;
  Index cols;
  IndexSpan first;
  IndexSpan columns;
  std::span<const T> values;
  Memory where;
};

enum class Ownership { copy, wrap };

template <class T>
std::shared_ptr<SparseStorage<T>> assemble_csr(const UserArrays<T>& given, Ownership ownership);

/// Blocks, so the user may then free the indices.
MappedPattern analyse_triplets(const Context& context, Index rows, Index cols, IndexSpan row_indices,
                               IndexSpan column_indices, Memory where);

template <class T>
std::shared_ptr<SparseStorage<T>> assemble_triplets(const UserArrays<T>& given);

template <class T>
std::shared_ptr<SparseStorage<T>> assemble_diagonal(const Vector<T>& d);

}  // namespace resolvent::detail
