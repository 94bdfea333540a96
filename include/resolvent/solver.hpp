#pragma once

#include <complex>
#include <concepts>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "resolvent/dense_matrix.hpp"
#include "resolvent/field.hpp"
#include "resolvent/linear_operator.hpp"
#include "resolvent/options.hpp"
#include "resolvent/report.hpp"
#include "resolvent/sparse_matrix.hpp"

namespace resolvent {

namespace detail {
template <class T>
class SolverState;
}

/// A preconditioner of the user's. Its vectors are those of its place in the solver: on a subdomain they
/// belong to the local context.
template <Scalar T>
struct ShellPreconditioner {
  Apply<T> apply{};          ///< y = M⁻¹x
  Apply<T> apply_adjoint{};  ///< y = M⁻ᴴx. Only transposed solves need it.
  /// Called with the matrix that M stands for, before the first use and after its values change. Optional.
  std::function<void(const SparseMatrix<T>&)> set_up{};
};

/// Solves A x = b, for a sparse matrix, which it keeps alive, or for an operator with no matrix. If A is not
/// square, x is a least-squares solution.
///
/// What the options leave out it chooses, moving to something stronger if that stalls, and it remembers what
/// won. It sets itself up at the first solve, and follows later changes to the matrix's values. A solve that
/// does not succeed is no exception: its report gives the reason, and x holds the best finite iterate that an
/// attempt ended with. An exception from a callback passes through solve(), and leaves the solver usable.
template <Scalar T>
class Solver {
 public:
  explicit Solver(const SparseMatrix<T>& matrix, const SolverOptions& options = {});
  /// With options such as "-ksp_type cg -pc_type jacobi".
  Solver(const SparseMatrix<T>& matrix, std::string_view options);
  /// With no entries to build one from, there is no preconditioner until one is set.
  explicit Solver(const LinearOperator<T>& matrix, const SolverOptions& options = {});
  Solver(const LinearOperator<T>& matrix, std::string_view options);
  Solver(Solver&&) noexcept;
  Solver& operator=(Solver&&) noexcept;
  ~Solver();

  /// In place of -ksp_rtol, -ksp_atol and -ksp_max_it, for the next solves. What is left empty stays as it
  /// is. The preconditioner is kept.
  void set_tolerances(std::optional<double> relative, std::optional<double> absolute = {},
                      std::optional<Index> max_iterations = {});
  /// In place of -ksp_initial_guess_nonzero, for the next solves.
  void use_initial_guess(bool uses);

  /// Preconditions with the user's y = M⁻¹x. With `fcg` or `fgmres`, one of which is then chosen, M may
  /// differ from call to call, as an inner solve does.
  void set_preconditioner(Apply<T> apply);
  /// The same anywhere in the solver: "sub_" is the place of -sub_pc_type shell, and "" the outermost.
  void set_preconditioner(std::string_view prefix, ShellPreconditioner<T> shell);

  /// Chooses and builds the preconditioner from this matrix in place of A, and follows its values. For `lsqr`
  /// it stands for AᴴA.
  void set_preconditioner_matrix(const SparseMatrix<T>& matrix);

  /// For `fieldsplit`. Each unknown must be in exactly one field. An empty list takes the fields away.
  void set_fields(const std::vector<Field>& fields);
  /// The matrix of -pc_fieldsplit_schur_precondition user, which stands for the Schur complement. Its values
  /// are followed. The prefix is that of a split inside another solver, such as "fieldsplit_0_".
  void set_schur_matrix(const SparseMatrix<T>& matrix, std::string_view prefix = "");

  /// Declares that the columns span the null space of A, and if A is square that of Aᴴ too. b then loses its
  /// part in the latter, and x has none in the former. They are copied, and need only be independent.
  void set_null_space(const DenseMatrix<T>& basis);
  void set_null_space(const Vector<T>& basis);
  /// Where the two null spaces differ.
  void set_null_space(const DenseMatrix<T>& basis, const DenseMatrix<T>& adjoint_basis);

  /// Called before the first iteration and after each. That waits for the device, but changes no result.
  /// An empty one ends the monitoring.
  void set_monitor(Monitor monitor, Residuals residuals = Residuals::estimated);
  /// For a monitor, on all ranks: copies the iterate that the monitor is being told of.
  void current_iterate(Vector<T>& x);
  /// Called before the first iteration, at each restart, and about ten times a second in between, which does
  /// not slow the solve. While it returns false, unfinished columns end as `interrupted`, with x so far.
  /// Complete factors call it too, and stop if it returns false. set_up() and precondition() then throw
  /// InterruptedError.
  void set_heartbeat(Heartbeat heartbeat);

  /// For multigrid: vectors that A nearly annihilates, boundary conditions aside. They are copied. With none,
  /// they are the constants on each of a node's unknowns.
  void set_near_null_space(const DenseMatrix<T>& vectors);
  /// Makes those the rigid-body modes, for elasticity. There is a row for each node and a column for each of
  /// 2 or 3 axes, and the unknowns are the displacements, node after node.
  void set_coordinates(const DenseMatrix<T>& coordinates);
  /// What multigrid does at the next changes of the matrix's values, in place of -pc_gamg_reuse.
  void set_reuse(Reuse reuse);

  /// For `ams`: the mesh of lowest-order edge elements. The gradient has a row for each unknown, with −1 and
  /// 1 at its edge's two vertices. The coordinates have a row for each vertex, and a column for each of 2 or
  /// 3 axes. Both are copied.
  void set_discrete_gradient(const SparseMatrix<T>& gradient, const DenseMatrix<T>& coordinates);
  /// For `vpbjacobi`: the sizes of the diagonal blocks, on the host. Each rank gives those of its own rows.
  void set_block_sizes(IndexSpan sizes);

  /// Does now what the next solve of that form, with so many right-hand sides, would do before it iterates.
  /// Throws FactorisationError if a preconditioner that the options name cannot be built.
  void set_up(Form form = Form::plain, Index columns = 1);

  /// Solves form(A) x = b. All forms share one preconditioner. Blocks. x is read only with the option
  /// use_initial_guess.
  [[nodiscard]] Report solve(const Vector<T>& b, Vector<T>& x, Form form = Form::plain);
  /// One solve, and one report, for each column.
  [[nodiscard]] std::vector<Report> solve(const DenseMatrix<T>& b, DenseMatrix<T>& x,
                                          Form form = Form::plain);
  /// The same, into a view.
  [[nodiscard]] Report solve(const Vector<T>& b, Vector<T>&& x, Form form = Form::plain) {
    return solve(b, x, form);
  }
  [[nodiscard]] std::vector<Report> solve(const DenseMatrix<T>& b, DenseMatrix<T>&& x,
                                          Form form = Form::plain) {
    return solve(b, x, form);
  }

  /// For a real matrix, with complex b and x. The two parts are solved side by side, and each must succeed.
  /// The report is that of the worse, with the residual of the whole.
  template <std::same_as<std::complex<T>> C>
  [[nodiscard]] Report solve(const Vector<C>& b, Vector<C>& x, Form form = Form::plain);
  template <std::same_as<std::complex<T>> C>
  [[nodiscard]] std::vector<Report> solve(const DenseMatrix<C>& b, DenseMatrix<C>& x,
                                          Form form = Form::plain);

  /// z = form(M)⁻¹r, for use in another library's iteration. Nothing is checked. M is the preconditioner that
  /// the options name, or else the one that seems to suit the matrix best. It follows new values, and is
  /// linear unless it holds an inner iteration. Throws FactorisationError if it cannot be built.
  void precondition(const Vector<T>& r, Vector<T>& z, Form form = Form::plain);
  /// The same for each column. With none, it only builds M.
  void precondition(const DenseMatrix<T>& r, DenseMatrix<T>& z, Form form = Form::plain);

  /// Lines of text on the matrix, the tree of methods and preconditioners, and the tolerances, as of the last
  /// set-up.
  std::string view() const;

 private:
  std::unique_ptr<detail::SolverState<T>> state_;
};

}  // namespace resolvent
