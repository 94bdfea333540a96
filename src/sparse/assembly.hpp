#pragma once

// From the user's arrays to a checked CSR matrix. All the work is done on the context's device.

#include "resolvent/sparse_matrix.hpp"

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

template <class T>
std::shared_ptr<SparseStorage<T>> assemble_triplets(const UserArrays<T>& given);

}  // namespace resolvent::detail
