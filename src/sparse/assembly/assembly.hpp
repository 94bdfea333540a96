#pragma once

// From the user's arrays to a checked CSR matrix. All the work is done on the context's device.

#include "resolvent/sparse_matrix.hpp"
#include "sparse/pattern/patterns.hpp"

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

/// The errors of an index outside [0, limit), and of a row offset that is out of place.
[[noreturn]] void refuse_index(Index entry, const char* what, Index index, Index limit);
[[noreturn]] void refuse_row_offset(Index row, Index offset, Index entries);

/// Returns the context; but throws InputError if it is distributed, naming the overload with layouts.
inline const Context& without_layouts(const Context& context, const char* call) {
  return on_one_rank(context, (std::string(call) + " with a context and sizes").c_str(),
                     "the overload that takes a RowLayout for the rows and one for the columns");
}

enum class Ownership { copy, wrap };

/// The copy may be under way when this returns.
template <class T>
Vector<T> copied_values(const Context& context, std::span<const T> values, Memory where);

template <class T>
std::shared_ptr<SparseStorage<T>> assemble_csr(const UserArrays<T>& given, Ownership ownership);

/// Blocks, so the user may then free the indices.
MappedPattern analyse_triplets(const Context& context, Index rows, Index cols, IndexSpan row_indices,
                               IndexSpan column_indices, Memory where, bool skips_negative = false);

template <class T>
std::shared_ptr<SparseStorage<T>> assemble_triplets(const UserArrays<T>& given);

template <class T>
std::shared_ptr<SparseStorage<T>> assemble_diagonal(const Vector<T>& d);

}  // namespace resolvent::detail
