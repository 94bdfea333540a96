#pragma once

// What SparseMatrix's members do if the matrix is distributed. All are collective, and must be called
// inside Communicator::together().

#include "sparse/split/split_matrix.hpp"

namespace resolvent::detail {

/// Halos travel from the device's memory, so an operation that exchanges one cannot run beside it.
inline void require_unbound(const char* name, const Operation& operation, const Context& context) {
  if (&operation.backend() != &backend_of(context))
    throw InputError(std::string(name) + ": an operand that is bound to the CPU does not work across ranks");
}

/// y = alpha form(A) x + beta y. `names` are those of x and y, for messages.
template <class T>
void split_product(SplitMatrix<T>& a, Form form, T alpha, const DenseMatrix<T>& x, T beta, DenseMatrix<T>& y,
                   std::array<const char*, 2> names);

template <class T>
Real<T> frobenius_norm(const SplitMatrix<T>& a);

}  // namespace resolvent::detail
