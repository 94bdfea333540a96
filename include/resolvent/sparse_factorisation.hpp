#pragma once

#include <memory>
#include <vector>

#include "resolvent/dense_matrix.hpp"
#include "resolvent/factor_summary.hpp"
#include "resolvent/options.hpp"
#include "resolvent/report.hpp"
#include "resolvent/sparse_matrix.hpp"

namespace resolvent {

namespace detail {
template <class T>
class FactorisedMatrix;
}

/// Factors M in their order of elimination: M(i, j) = (lower × upper)(row_positions[i], column_positions[j]).
template <Scalar T>
struct TriangularFactors {
  SparseMatrix<T> lower;  ///< With ones on its diagonal.
  SparseMatrix<T> upper;  ///< From `ldlt`, it has an entry below the diagonal for each 2 × 2 pivot.
  std::vector<Index> row_positions;
  std::vector<Index> column_positions;
};

/// The complete or incomplete factors M of a square sparse matrix, which it keeps alive and whose values it
/// follows.
///
/// A solve applies M⁻¹, and does not compute the residual. For a checked and refined solve, give Solver the
/// same preconditioner and options.
template <Scalar T>
class SparseFactorisation {
 public:
  /// The symbolic step, if the kind is `ilu` or `icc`. That of `lu`, `cholesky` or `ldlt` awaits the first
  /// numeric step. Blocks.
  ///
  /// While complete factors are computed, the heartbeat is called about ten times a second. If
  /// it returns false the call throws InterruptedError, and the next one that needs the factors starts again.
  SparseFactorisation(const SparseMatrix<T>& matrix, Preconditioner kind, const FactorOptions& options = {},
                      Heartbeat heartbeat = {});
  SparseFactorisation(SparseFactorisation&&) noexcept;
  SparseFactorisation& operator=(SparseFactorisation&&) noexcept;
  ~SparseFactorisation();

  /// The numeric step, if the matrix's values are new; a solve otherwise takes it. Blocks, and throws
  /// FactorisationError, with the row, for a value that is not finite or a bad pivot that is not to be
  /// shifted.
  void factor();

  /// The factors are those of A + shift() diag(A).
  double shift();
  /// The entries of L and U, with one diagonal.
  Index entries();
  /// Their size, their cost and the matrix's inertia. Empty for incomplete factors.
  std::optional<FactorSummary> summary();
  /// Of M. Throws InputError for incomplete factors.
  LogDeterminant<T> log_determinant();
  /// A copy of the factors, made through the host. Blocks.
  TriangularFactors<T> triangles();

  /// Solves form(M) x = b.
  void solve(const Vector<T>& b, Vector<T>& x, Form form = Form::plain);
  /// The same for each column.
  void solve(const DenseMatrix<T>& b, DenseMatrix<T>& x, Form form = Form::plain);
  /// The same, into a view.
  void solve(const Vector<T>& b, Vector<T>&& x, Form form = Form::plain) { solve(b, x, form); }
  void solve(const DenseMatrix<T>& b, DenseMatrix<T>&& x, Form form = Form::plain) { solve(b, x, form); }

 private:
  detail::FactorisedMatrix<T>& implementation();

  std::unique_ptr<detail::FactorisedMatrix<T>> implementation_;
};

}  // namespace resolvent
