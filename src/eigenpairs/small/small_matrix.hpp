#pragma once

// The projected problems: small dense matrices on the host, in double precision. Every rank works them out
// for itself, to the same bits.

#include <complex>
#include <optional>
#include <vector>

#include "resolvent/types.hpp"

namespace resolvent::detail {

inline double conjugate_of(double value) { return value; }
inline std::complex<double> conjugate_of(std::complex<double> value) { return std::conj(value); }

/// Column-major. H is double or std::complex<double>.
template <class H>
struct SmallMatrix {
  SmallMatrix() = default;
  SmallMatrix(Index row_count, Index col_count) : rows(row_count), cols(col_count), values(rows * cols) {}

  static SmallMatrix identity(Index size);

  H& operator()(Index i, Index j) { return values[i + j * rows]; }
  const H& operator()(Index i, Index j) const { return values[i + j * rows]; }

  SmallMatrix part(Index first_row, Index first_col, Index row_count, Index col_count) const;
  SmallMatrix adjoint() const;
  SmallMatrix times(const SmallMatrix& right) const;
  /// Cᴴ this C
  SmallMatrix in_basis(const SmallMatrix& c) const { return c.adjoint().times(times(c)); }
  /// Puts more columns after these.
  void append(const SmallMatrix& more);

  /// An orthonormal basis of the columns' span, which leaves out those that depend on earlier ones.
  SmallMatrix orthonormal_columns() const;

  /// For a Gram matrix G: the upper triangular C with CᴴGC = I. Empty if G is not positive definite, or if C
  /// would multiply a normalised vector by more than the limit.
  std::optional<SmallMatrix> inverse_cholesky(double growth_limit) const;

  Index rows = 0;
  Index cols = 0;
  std::vector<H> values;
};

template <class H>
struct Eigensystem {
  std::vector<double> values;  ///< They ascend.
  SmallMatrix<H> vectors;
};

/// Of the Hermitian part of a finite matrix. Its errors are about ε times the largest entry.
template <class H>
Eigensystem<H> eigensystem(const SmallMatrix<H>& matrix);

/// The same by Jacobi's method, whose errors are small even beside the small entries of a graded matrix
/// (Demmel and Veselić, SIAM J. Matrix Anal. Appl. 13, 1992). It is slower, unless the matrix is nearly
/// diagonal.
template <class H>
Eigensystem<H> graded_eigensystem(const SmallMatrix<H>& matrix);

}  // namespace resolvent::detail
