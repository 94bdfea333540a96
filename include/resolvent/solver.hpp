#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "resolvent/dense_matrix.hpp"
#include "resolvent/options.hpp"
#include "resolvent/report.hpp"
#include "resolvent/sparse_matrix.hpp"

namespace resolvent {

namespace detail {
template <class T>
class SolverState;
}

/// Solves A x = b for a square sparse matrix, which it keeps alive.
///
/// It sets itself up at the first solve, and follows later changes to the matrix's values. A solve that does
/// not succeed is no exception: its report gives the reason, and x holds the last finite iterate.
template <Scalar T>
class Solver {
 public:
  explicit Solver(const SparseMatrix<T>& matrix, const SolverOptions& options = {});
  /// With options such as "-ksp_type cg -pc_type jacobi".
  Solver(const SparseMatrix<T>& matrix, std::string_view options);
  Solver(Solver&&) noexcept;
  Solver& operator=(Solver&&) noexcept;
  ~Solver();

  /// Called before the first iteration and after each. That waits for the device, but changes no result.
  /// An empty one ends the monitoring.
  void set_monitor(Monitor monitor);

  /// Blocks. x is read only with the option use_initial_guess.
  [[nodiscard]] Report solve(const Vector<T>& b, Vector<T>& x);
  /// One solve, and one report, for each column.
  [[nodiscard]] std::vector<Report> solve(const DenseMatrix<T>& b, DenseMatrix<T>& x);
  /// The same, into a view.
  [[nodiscard]] Report solve(const Vector<T>& b, Vector<T>&& x) { return solve(b, x); }
  [[nodiscard]] std::vector<Report> solve(const DenseMatrix<T>& b, DenseMatrix<T>&& x) { return solve(b, x); }

  /// Lines of text on the matrix, the method, the preconditioner and the tolerances, as of the last solve.
  std::string view() const;

 private:
  std::unique_ptr<detail::SolverState<T>> state_;
};

}  // namespace resolvent
