#pragma once

#include <memory>
#include <string_view>

#include "resolvent/batch_report.hpp"
#include "resolvent/options.hpp"
#include "resolvent/sparse_matrix.hpp"

namespace resolvent {

namespace detail::batch {
template <class T>
class State;
}

/// The order of the entries within one system's matrix.
enum class EntryOrder { column_major, row_major };

/// How the operands of one solve lie in memory, and which system they stand for.
struct BatchOperands {
  Form form = Form::plain;
  Index columns = 1;                               ///< The right-hand sides of each system.
  EntryOrder matrices = EntryOrder::column_major;  ///< If they are dense.
  EntryOrder right_hand_sides =
      EntryOrder::column_major;  ///< And the solutions, if there are several columns.
};

/// Solves many small square systems at once: dense ones of one size, or sparse ones of one pattern.
///
/// It keeps the analysis of the pattern, but no values and no factors, so each solve may have new values
/// and another number of systems. Each system is checked, and has its own outcome. One that fails is no
/// exception, and leaves the others alone.
///
/// The options may name -ksp_type preonly, cg or bcgs; -pc_type lu, cholesky, jacobi, ilu or none; the
/// tolerances; -ksp_initial_guess_nonzero; and -ksp_error_if_not_converged. Any other is an InputError.
template <Scalar T>
class BatchSolver {
 public:
  /// For dense matrices of so many rows.
  BatchSolver(const Context& context, Index rows, const SolverOptions& options = {});
  BatchSolver(const Context& context, Index rows, std::string_view options);
  /// For matrices with this one's pattern, which is copied. Its values are not read.
  explicit BatchSolver(const SparseMatrix<T>& pattern, const SolverOptions& options = {});
  BatchSolver(const SparseMatrix<T>& pattern, std::string_view options);
  BatchSolver(BatchSolver&&) noexcept;
  BatchSolver& operator=(BatchSolver&&) noexcept;
  ~BatchSolver();

  Index rows() const;
  /// The number of values in one matrix.
  Index entries() const;

  /// Solves form(Aₖ) xₖ = bₖ for each k. Blocks. Each operand holds one system after another with no gaps,
  /// and a sparse matrix's values are in the order of the pattern's. x is read only with the option
  /// use_initial_guess. A system that fails gets the last finite x that was found, or zeros.
  [[nodiscard]] BatchReport solve(const Vector<T>& values, const Vector<T>& b, Vector<T>& x,
                                  const BatchOperands& operands = {});

 private:
  detail::batch::State<T>& state() const;

  std::unique_ptr<detail::batch::State<T>> state_;
};

}  // namespace resolvent
