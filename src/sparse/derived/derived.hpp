#pragma once

// Matrices whose values are computed from other values, through a pattern that is analysed once.

#include "resolvent/sparse_matrix.hpp"
#include "sparse/pattern/patterns.hpp"
#include "sparse/sparse_storage.hpp"

namespace resolvent::detail {

template <class T>
using SharedStorage = std::shared_ptr<SparseStorage<T>>;

/// Throws InputError if the matrix was moved from, or is distributed.
template <class T>
const SharedStorage<T>& storage_of(const SparseMatrix<T>& matrix) {
  on_one_rank(matrix.context(), "this operation", "the matrix's local_block() and off_rank_block()");
  return Internals::implementation(matrix);
}

/// The public handle on a SparseStorage or a SplitMatrix.
template <template <class> class Body, class T>
SparseMatrix<T> handle_on(std::shared_ptr<Body<T>> body) {
  return Internals::make<SparseMatrix<T>>(std::move(body));
}

/// Brings a matrix on one rank up to date if it is derived, as Derivation::follow_operands() does.
template <class T>
void follow_operands(const SharedStorage<T>& storage) {
  if (storage && storage->derivation) storage->derivation->follow_operands();
}

/// A matrix that shares the pattern's arrays. Its values are yet to be written.
template <class T>
SharedStorage<T> matrix_on(const MappedPattern& pattern, SparseFormat format = SparseFormat::automatic) {
  return std::make_shared<SparseStorage<T>>(pattern.cols, shared(pattern.offsets), shared(pattern.columns),
                                            Vector<T>(pattern.columns.context(), pattern.columns.size()),
                                            format);
}

/// Each entry of the target takes the sum of its origins in the source. Only a transpose, whose entries have
/// one origin each, can be conjugated.
enum class Gather { replace, add, conjugate };

template <class T>
void gather_values(const MappedPattern& pattern, const Vector<T>& source, Vector<T> target,
                   Gather how = Gather::replace);

/// The same from device memory, whatever the target is bound to.
template <class T>
void gather_from_device(const MappedPattern& pattern, const Native<T>* source, Vector<T> target);

// What refreshes a result does not keep its storage alive, so that the storage may own it.

/// Each entry is the sum of its origins among A's values.
template <class T>
Derived<T> derive_gathered(MappedPattern pattern, SparseStorage<T>& a, Gather how = Gather::replace,
                           SparseFormat format = SparseFormat::automatic);

/// form(A), in A's format. It keeps A's values alive, but not A. Unless the form transposes, the two share a
/// pattern.
template <class T>
Derived<T> derive_form(SparseStorage<T>& a, Form form);

/// A with its rows sorted and its repeats added up: A itself, if it is so already.
template <class T>
Derived<T> derive_sorted(const SharedStorage<T>& a);

/// alpha A + beta B
template <class T>
Derived<T> derive_sum(T alpha, SparseStorage<T>& a, T beta, SparseStorage<T>& b);

/// A B
template <class T>
Derived<T> derive_product(const SharedStorage<T>& a, const SharedStorage<T>& b);

}  // namespace resolvent::detail
