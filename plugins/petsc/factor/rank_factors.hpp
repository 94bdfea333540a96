#pragma once

#include "factor/hooks.hpp"
#include "factor/plan.hpp"
#include "operands/vectors.hpp"
#include "resolvent/exchange.hpp"
#include "resolvent/sparse_factorisation.hpp"
#include "resolvent/sparse_operations.hpp"

namespace resolvent::petsc {

/// Factors of a matrix on any number of ranks. Complete ones are of the whole matrix, gathered on the first
/// rank. Incomplete ones are of each rank's own block. Whatever does work is collective, and fails on all
/// ranks.
class RankFactors {
 public:
  /// The symbolic step. The matrix must outlive this.
  RankFactors(MPI_Comm ranks, const SparseMatrix<Number>& matrix, FactorPlan plan);

  const FactorPlan& plan() const { return plan_; }

  /// The numeric step, for the matrix's current values.
  void factor();

  // These need a numeric step that succeeded.
  void solve(const Vector<Number>& b, Vector<Number>& x, Form form);
  void solve(const DenseMatrix<Number>& b, DenseMatrix<Number>& x, Form form);
  FactorSize size() const { return size_; }
  std::optional<Inertia> inertia() const { return inertia_; }
  /// Lines of text, which are whole on the first rank.
  std::string view() const;

 private:
  /// All the rows lie on the first rank.
  struct Gathered {
    explicit Gathered(const SparseMatrix<Number>& whole);

    DerivedMatrix<Number> matrix;
    Scatter<Number> scatter;
    Vector<Number> b;
    Vector<Number> x;
  };

  void analyse();
  void record_readings();
  template <class Operand>
  void solve_own(const Operand& b, Operand& x, Form form);

  MPI_Comm ranks_;
  const SparseMatrix<Number>& matrix_;
  FactorPlan plan_;
  std::optional<Gathered> gathered_;
  std::optional<SparseFactorisation<Number>> own_;  // Empty on a rank with no rows.
  FactorSize size_;
  std::optional<Inertia> inertia_;
  std::optional<FactorSummary> summary_;
  double shift_ = 0;
};

}  // namespace resolvent::petsc
