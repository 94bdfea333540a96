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
struct ProjectedMatrix {
  ProjectedMatrix() = default;
  ProjectedMatrix(Index row_count, Index col_count) : rows(row_count), cols(col_count), values(rows * cols) {}

  static ProjectedMatrix identity(Index size);

  H& operator()(Index i, Index j) { return values[i + j * rows]; }
  const H& operator()(Index i, Index j) const { return values[i + j * rows]; }

  ProjectedMatrix part(Index first_row, Index first_col, Index row_count, Index col_count) const;
  ProjectedMatrix adjoint() const;
  ProjectedMatrix times(const ProjectedMatrix& right) const;
  /// Cᴴ this C
  ProjectedMatrix in_basis(const ProjectedMatrix& c) const { return c.adjoint().times(times(c)); }
  /// Puts more columns after these.
  void append(const ProjectedMatrix& more);

  /// An orthonormal basis of the columns' span, which leaves out those that depend on earlier ones.
  ProjectedMatrix orthonormal_columns() const;

  /// For a Gram matrix G: the upper triangular C with CᴴGC = I. Empty if G is not positive definite, or if C
  /// would multiply a normalised vector by more than the limit.
  std::optional<ProjectedMatrix> inverse_cholesky(double growth_limit) const;

  Index rows = 0;
  Index cols = 0;
  std::vector<H> values;
};

template <class H>
struct Eigensystem {
  std::vector<double> values;  ///< They ascend.
  ProjectedMatrix<H> vectors;
};

/// Of the Hermitian part of a finite matrix. Its errors are about ε times the largest entry.
template <class H>
Eigensystem<H> eigensystem(const ProjectedMatrix<H>& matrix);

/// The same by Jacobi's method, whose errors are small even beside the small entries of a graded matrix
/// (Demmel and Veselić, SIAM J. Matrix Anal. Appl. 13, 1992). It is slower, unless the matrix is nearly
/// diagonal.
template <class H>
Eigensystem<H> graded_eigensystem(const ProjectedMatrix<H>& matrix);

}  // namespace resolvent::detail
