#pragma once

#include "eigenpairs/operand.hpp"

namespace resolvent::detail {

/// The matrix M of the inner product in which the methods work. Eigenvectors are orthogonal in any
/// combination of A and B, so it is one that is positive definite.
enum class Metric {
  identity,
  b,
  a,    ///< In buckling.
  sum,  ///< A + typical_ratio() B, where some unknowns have no mass.
};

/// A vector has shown that B is indefinite. All ranks throw it at the same point.
struct IndefiniteMass : std::exception {};

/// The ends of the spectrum are 1 for the left and −1 for the right: at either, end × λ is least.
using SpectrumEnd = int;

/// A and B, on the subspace that Dirichlet rows and constraints leave. Whatever does work is collective.
template <class T>
class Pencil {
 public:
  /// Throws InputError if the matrices do not make a Hermitian eigenproblem.
  Pencil(const EigenProblem<T>& problem, const EigenOptions& options);

  const PanelSpace<T>& space() const { return a_.space(); }
  const PencilOperand<T>& a() const { return a_; }
  /// Null if it is the identity.
  const PencilOperand<T>* b() const { return b_ ? &*b_ : nullptr; }
  bool has_entries() const { return a_.matrix() != nullptr && (!b_ || b_->matrix() != nullptr); }
  Index fixed_unknowns() const { return fixed_unknowns_; }
  bool has_constraints() const { return constraints_.has_value(); }
  /// That of the subspace.
  Index dimension() const;

  Metric metric() const { return metric_; }
  bool is_buckling() const { return metric_ == Metric::a; }
  bool has_massless_rows() const { return has_massless_rows_; }
  /// After IndefiniteMass. Throws InputError if A cannot take B's place.
  void switch_to_buckling();
  /// Throws what follows from a vector whose square is negative in the metric.
  [[noreturn]] void refute_metric() const;

  /// Whether end × A looks positive semidefinite, so that this end of the spectrum is near zero.
  bool looks_definite_at(SpectrumEnd end) const { return sign_of_a_ == end; }
  /// Diagonals D with |xᴴAx| ≤ xᴴDx, and the same for B. They change with the units as A and B do.
  const Vector<T>& sizes_of_a() const { return sizes_of_a_; }
  const Vector<T>& sizes_of_b() const { return sizes_of_b_; }
  /// The median of the ratios of those. Most of the spectrum is of this size.
  double typical_ratio() const { return typical_ratio_; }
  /// Whether some rows have a far greater ratio, as penalty rows do.
  bool has_stiff_rows() const { return has_stiff_rows_; }
  /// A diagonal that stands for A − σB, with σ at that end, and one that stands for the metric.
  Vector<T> sizes_at(SpectrumEnd end) const;
  Vector<T> sizes_of_metric() const;

  void multiply_a(const DenseMatrix<T>& x, DenseMatrix<T> y) const;
  void multiply_b(const DenseMatrix<T>& x, DenseMatrix<T> y) const;
  /// Projects onto the subspace.
  void confine(DenseMatrix<T> x) const;
  /// Random columns that weigh every row alike, for a matrix with those sizes. Each call gives new ones.
  void randomise(const DenseMatrix<T>& x, const Vector<T>& sizes);

  /// sign × (A − shift B), with a positive diagonal entry in each fixed row.
  SparseMatrix<T> shifted(double shift, int sign = 1) const;
  /// B, in the same way.
  SparseMatrix<T> b_with_fixed_rows() const;
  /// y = (A − shift B) x, or y = B x with no shift, for a pencil with no entries. It refers to this object.
  LinearOperator<T> as_operator(std::optional<double> shift) const;

 private:
  void fix_identity_rows();
  void measure_rows();
  void find_typical_ratio();
  void choose_metric(const EigenOptions& options);
  void take_constraints(const DenseMatrix<T>& given);
  Vector<T> sizes_of_sum() const;
  SparseMatrix<T> with_fixed_rows(SparseMatrix<T> matrix) const;

  PencilOperand<T> a_;
  std::optional<PencilOperand<T>> b_;
  std::optional<Vector<T>> is_free_;
  std::optional<Vector<T>> fixed_diagonal_;
  Index fixed_unknowns_ = 0;
  std::optional<DenseMatrix<T>> constraints_;  // B-orthonormal.
  std::optional<DenseMatrix<T>> b_constraints_;
  Vector<T> sizes_of_a_;
  Vector<T> sizes_of_b_;
  int sign_of_a_ = 0;
  int sign_of_b_ = 0;
  double typical_ratio_ = 1;
  bool has_stiff_rows_ = false;
  bool has_massless_rows_ = false;
  Metric metric_ = Metric::identity;
  std::uint64_t next_seed_;
};

}  // namespace resolvent::detail
