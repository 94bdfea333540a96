#pragma once

#include <vector>

#include "resolvent/dense_matrix.hpp"
#include "resolvent/options.hpp"
#include "resolvent/report.hpp"

namespace resolvent {

/// Factorises A, solves A x = b for each column, and checks each by its recomputed residual. Blocks.
///
/// Unless the options say which, it uses LU for a square matrix and QR for any other. A tall matrix gets the
/// least-squares solution, and a wide one that of least norm. A failure is no exception: the report gives the
/// reason, and for a singular matrix the column. x is read only with the option use_initial_guess, and must
/// not overlap A or b.
template <Scalar T>
[[nodiscard]] std::vector<Report> direct_solve(const DenseMatrix<T>& a, const DenseMatrix<T>& b,
                                               DenseMatrix<T>& x, const SolverOptions& options = {});

template <Scalar T>
[[nodiscard]] Report direct_solve(const DenseMatrix<T>& a, const Vector<T>& b, Vector<T>& x,
                                  const SolverOptions& options = {});

}  // namespace resolvent
