#include "eigenpairs/pencil.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/operation.hpp"
#include "dense/operands.hpp"
#include "resolvent/sparse_operations.hpp"

namespace resolvent::detail {

namespace {

/// The units of the unknowns are the roots of a diagonal: the operand's own if it looks semidefinite, else
/// the other's if that looks definite. Without either they are taken to be alike.
template <class T>
Vector<T> sizes_of_rows(const PencilOperand<T>& operand, int sign, const PencilOperand<T>* other) {
  if (sign == 0 && (other == nullptr || !other->traits().looks_definite))
    return operand.row_sizes(operand.space().constant(1));
  Vector<T> units = (sign != 0 ? operand : *other).matrix()->diagonal();
  units.abs();
  units.sqrt();
  return operand.row_sizes(units);
}

/// The least ratio of two sizes in the rows where neither is zero; or 1.
template <class T>
Real<T> least_ratio(const Vector<T>& numerators, const Vector<T>& denominators) {
  Vector<T> inverses = numerators.duplicate();
  inverses.reciprocal();
  inverses.pointwise_multiply(inverses, denominators);
  const Real<T> greatest = inverses.max().value;
  return greatest > 0 ? 1 / greatest : 1;
}

template <class T>
void require_hermitian(const PencilOperand<T>& operand) {
  if (operand.traits().is_hermitian) return;
  throw InputError(fmt::format("eigenpairs: {} is not {}{}", operand.name(),
                               is_complex<T> ? "Hermitian" : "symmetric",
                               operand.matrix() != nullptr ? "; both of its triangles must be stored" : ""));
}

}  // namespace

template <class T>
Pencil<T>::Pencil(const EigenProblem<T>& problem, const EigenOptions& options)
    : a_(problem.a, "A"),
      sizes_of_a_(space().layout()),
      sizes_of_b_(space().layout()),
      next_seed_(options.seed * 0x9e3779b97f4a7c15U + 1) {
  if (problem.b) {
    const RowLayout& layout = b_.emplace(*problem.b, "B").space().layout();
    require_same_context("eigenpairs", space().context(), layout.context());
    require_size("eigenpairs", "the number of rows of B", layout.rows(), space().layout().rows());
    require_layout("eigenpairs", "B", layout, space().layout());
  }
  if (space().layout().rows() == 0) throw InputError("eigenpairs: A has no rows");
  if (options.drops_identity_rows && !has_entries())
    throw InputError("eigenpairs: the identity rows of an operator cannot be found");
  if (has_entries() && (options.drops_identity_rows || !a_.traits().is_hermitian)) fix_identity_rows();
  measure_rows();
  choose_metric(options);
  if (problem.constraints != nullptr && problem.constraints->cols() > 0)
    take_constraints(*problem.constraints);
}

template <class T>
void Pencil<T>::fix_identity_rows() {
  Vector<T> is_fixed = a_.identity_rows();
  // A sum in single precision could not hold the count.
  const std::vector<T> own = is_fixed.local().to_host();
  fixed_unknowns_ = space().ranks().total(Index{std::ranges::count(own, T{1})});
  if (fixed_unknowns_ == 0) return;
  is_free_.emplace(space().constant(1)).axpy(-1, is_fixed);
  fixed_diagonal_.emplace(a_.matrix()->diagonal()).abs();
  fixed_diagonal_->pointwise_multiply(*fixed_diagonal_, is_fixed);
  a_.keep_only(*is_free_);
  if (b_) b_->keep_only(*is_free_);
}

template <class T>
void Pencil<T>::measure_rows() {
  sign_of_a_ = a_.apparent_sign();
  sign_of_b_ = b_ ? b_->apparent_sign() : 1;
  sizes_of_a_ = sizes_of_rows(a_, sign_of_a_, b());
  sizes_of_b_ = b_         ? sizes_of_rows(*b_, sign_of_b_, &a_)
                : is_free_ ? is_free_->duplicate()
                           : space().constant(1);
  require_hermitian(a_);
  if (b_) require_hermitian(*b_);

  Vector<T> sizes = sizes_of_b_.duplicate();
  if (fixed_diagonal_) sizes.axpy(1, *fixed_diagonal_);
  has_massless_rows_ = sizes.min().value == 0;
  sizes.axpy(1, sizes_of_a_);
  if (const Extremum<T> least = sizes.min(); least.value == 0) {
    throw InputError(fmt::format(
        "eigenpairs: row {} is zero in both A and B, so every number is an eigenvalue; remove that unknown",
        least.index));
  }
  if (sizes_of_b_.max().value == 0)
    throw InputError(b_ ? "eigenpairs: B is zero"
                        : "eigenpairs: all rows are identity rows, and were dropped");

  // A zero row of A, such as an isolated vertex has, still needs a level of rounding.
  sizes.axpby(least_ratio(sizes_of_a_, sizes_of_b_), sizes_of_b_, 0);
  sizes_of_a_.pointwise_max(sizes_of_a_, sizes);
  find_typical_ratio();
}

template <class T>
void Pencil<T>::find_typical_ratio() {
  constexpr Index samples = 255;
  constexpr Index scattering_prime = 2'147'483'659;
  const Index rows = space().layout().rows();
  std::vector<Index> places{sizes_of_b_.max().index};
  for (Index k = 0; k < std::min(samples, rows); ++k) places.push_back(k * scattering_prime % rows);
  const IndexList list(space().context(), places);
  const std::vector<T> of_a = sizes_of_a_.get_values(list);
  const std::vector<T> of_b = sizes_of_b_.get_values(list);
  std::vector<double> ratios;
  for (std::size_t k = 0; k < places.size(); ++k) {
    if (std::real(of_b[k]) > 0) ratios.push_back(double{std::real(of_a[k])} / std::real(of_b[k]));
  }
  std::ranges::sort(ratios);
  typical_ratio_ = ratios[(ratios.size() - 1) / 2];
  constexpr double stiff_from = 100;
  has_stiff_rows_ = stiff_from * typical_ratio_ * least_ratio(sizes_of_b_, sizes_of_a_) < 1;
}

template <class T>
void Pencil<T>::choose_metric(const EigenOptions& options) {
  if (b_) metric_ = has_massless_rows_ && looks_definite_at(1) ? Metric::sum : Metric::b;
  const bool is_indefinite = b_ && b_->matrix() != nullptr && sign_of_b_ != 1;
  if (is_indefinite || (b_ && options.transform == SpectralTransform::buckling)) switch_to_buckling();
}

template <class T>
void Pencil<T>::switch_to_buckling() {
  metric_ = Metric::a;
  if (a_.matrix() != nullptr && !looks_definite_at(1)) refute_metric();
  if (constraints_) throw InputError("eigenpairs: constraints need a B that is positive semidefinite");
}

template <class T>
void Pencil<T>::refute_metric() const {
  if (!is_buckling()) throw IndefiniteMass();
  throw InputError(
      "eigenpairs: B must be positive semidefinite, or else A positive definite, as in buckling; but A is "
      "not");
}

/// Y is made B-orthonormal by Cholesky QR, twice.
template <class T>
void Pencil<T>::take_constraints(const DenseMatrix<T>& given) {
  if (is_buckling()) throw InputError("eigenpairs: constraints need a B that is positive semidefinite");
  require_same_context("eigenpairs", space().context(), given.context());
  require_layout("eigenpairs", "the constraints", given.row_layout(), space().layout());
  if (!std::isfinite(given.norm())) throw InputError("eigenpairs: the constraints have a NaN or an infinity");
  DenseMatrix<T> y = given.local().duplicate();
  DenseMatrix<T> by = space().zeros(y.cols());
  confine(shared(y));
  space().normalise(shared(y));
  for (int round = 0; round < 2; ++round) {
    multiply_b(y, shared(by));
    const auto c = space().inner_products(y, by).inverse_cholesky(0.1 / std::sqrt(epsilon<T>));
    if (!c) throw InputError("eigenpairs: the columns of the constraints are not independent");
    space().combine(y, *c, shared(by));
    std::swap(y, by);
  }
  multiply_b(y, shared(by));
  constraints_ = std::move(y);
  b_constraints_ = std::move(by);
}

template <class T>
Index Pencil<T>::dimension() const {
  return space().layout().rows() - fixed_unknowns_ - (constraints_ ? constraints_->cols() : 0);
}

template <class T>
Vector<T> Pencil<T>::sizes_of_sum() const {
  Vector<T> sizes = sizes_of_a_.duplicate();
  sizes.axpy(static_cast<Real<T>>(typical_ratio_), sizes_of_b_);
  return sizes;
}

template <class T>
Vector<T> Pencil<T>::sizes_at(SpectrumEnd end) const {
  return end > 0 || looks_definite_at(end) ? sizes_of_sum() : sizes_of_b_.duplicate();
}

template <class T>
Vector<T> Pencil<T>::sizes_of_metric() const {
  return metric_ == Metric::a || metric_ == Metric::sum ? sizes_of_sum() : sizes_of_b_.duplicate();
}

/// Under constraints it is (I − B Y Yᴴ) A, which takes their reactions out of every residual.
template <class T>
void Pencil<T>::multiply_a(const DenseMatrix<T>& x, DenseMatrix<T> y) const {
  a_.multiply(x, y);
  if (constraints_)
    space().combine(*b_constraints_, space().inner_products(*constraints_, y), shared(y), -1, 1);
}

template <class T>
void Pencil<T>::multiply_b(const DenseMatrix<T>& x, DenseMatrix<T> y) const {
  b_ ? b_->multiply(x, y) : y.copy_from(x);
}

template <class T>
void Pencil<T>::confine(DenseMatrix<T> x) const {
  if (is_free_) x.scale_rows(is_free_->local());
  if (constraints_)
    space().combine(*constraints_, space().inner_products(*b_constraints_, x), shared(x), -1, 1);
}

template <class T>
void Pencil<T>::randomise(const DenseMatrix<T>& x, const Vector<T>& sizes) {
  T corner = 1;
  if constexpr (is_complex<T>) corner.imag(1);
  space().joined(x).set_random(next_seed_++, -corner, corner);
  Vector<T> scales = sizes.local().duplicate();
  scales.sqrt();
  scales.reciprocal();
  shared(x).scale_rows(scales);
}

template <class T>
SparseMatrix<T> Pencil<T>::with_fixed_rows(SparseMatrix<T> matrix) const {
  if (!fixed_diagonal_) return matrix;
  return add<T>(1, matrix, 1, SparseMatrix<T>::from_diagonal(*fixed_diagonal_));
}

template <class T>
SparseMatrix<T> Pencil<T>::shifted(double shift, int sign) const {
  const T of_a = static_cast<Real<T>>(sign);
  const T of_b = static_cast<Real<T>>(-sign * shift);
  if (b_) return with_fixed_rows(add<T>(of_a, *a_.matrix(), of_b, *b_->matrix()));
  if (a_.traits().zero_diagonals > 0)
    return with_fixed_rows(add<T>(of_a, *a_.matrix(), of_b, SparseMatrix<T>::from_diagonal(sizes_of_b_)));
  SparseMatrix<T> matrix = a_.matrix()->duplicate();
  if (sign != 1) matrix.scale(of_a);
  matrix.shift(of_b);
  return matrix;
}

template <class T>
SparseMatrix<T> Pencil<T>::b_with_fixed_rows() const {
  return with_fixed_rows(b_->matrix()->duplicate());
}

template <class T>
LinearOperator<T> Pencil<T>::as_operator(std::optional<double> shift) const {
  const auto apply = [this, shift](const Vector<T>& x, Vector<T>& y) {
    const DenseMatrix<T> input = as_matrix(x.local());
    DenseMatrix<T> output = as_matrix(y.local());
    multiply_b(input, shared(output));
    if (!shift) return;
    DenseMatrix<T> product = space().zeros(1);
    a_.multiply(input, product);
    output.column(0).aypx(static_cast<Real<T>>(-*shift), product.column(0));
  };
  const RowLayout& layout = space().layout();
  return {layout.context(), layout.rows(), layout.rows(), apply, apply, layout, layout};
}

#define RV_INSTANTIATE(T) template class Pencil<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
