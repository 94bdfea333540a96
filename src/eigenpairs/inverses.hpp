#pragma once

// What the methods get from the linear solvers. All of it is collective.

#include "eigenpairs/iteration.hpp"
#include "resolvent/sparse_factorisation.hpp"

namespace resolvent::detail {

/// Complete factors of A − σB. On several ranks the first holds them, and there is no inertia.
template <class T>
class ShiftedFactors {
 public:
  /// With an end of the spectrum they are Cholesky's, which exist only if the shift lies beyond it. Else
  /// LDLᴴ.
  ShiftedFactors(const Pencil<T>& pencil, double shift, std::optional<SpectrumEnd> end,
                 const Heartbeat& heartbeat)
      : pencil_(pencil), shift_(shift), end_(end), heartbeat_(heartbeat) {}

  double shift() const { return shift_; }
  Preconditioner kind() const { return end_ ? Preconditioner::cholesky : Preconditioner::ldlt; }

  /// False if a pivot shows that there are none.
  bool factor();
  /// Frees them. The next solve computes them again.
  void release();
  void solve(const DenseMatrix<T>& b, DenseMatrix<T>& x);

  /// Up to a constant, the number of eigenvalues below the shift (Sylvester's law of inertia). In buckling it
  /// counts from zero, and is negative to the left.
  std::optional<Index> eigenvalues_below() const { return eigenvalues_below_; }

 private:
  void apply_factors(const DenseMatrix<T>& b, DenseMatrix<T>& x);

  const Pencil<T>& pencil_;
  double shift_;
  std::optional<SpectrumEnd> end_;
  const Heartbeat& heartbeat_;
  std::optional<SparseMatrix<T>> matrix_;
  std::optional<SparseFactorisation<T>> factors_;
  std::optional<Solver<T>> gathered_;
  std::optional<Index> eigenvalues_below_;
};

/// Makes the Solvers inside, with the user's hints and heartbeat.
template <class T>
struct InnerSolvers {
  const Pencil<T>& pencil;
  const EigenIteration& iteration;
  const std::function<void(Solver<T>&)>& give_hints;

  /// One application of the preconditioner for end × (A − σB). Empty if a pivot fails.
  PanelMap<T> preconditioner(double shift, SpectrumEnd end, const SolverOptions& options) const;
  /// Checked solves with A − σB, or with B if there is no shift. One that fails ends the search.
  PanelMap<T> inverse(std::optional<double> shift, SolverOptions options) const;
};

}  // namespace resolvent::detail
