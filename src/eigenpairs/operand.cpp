#include "eigenpairs/operand.hpp"

#include <fmt/core.h>

#include "resolvent/sparse_operations.hpp"
#include "solver/automatic/matrix_survey.hpp"

namespace resolvent::detail {

namespace {

template <class T>
RowLayout square_layout_of(const HermitianOperand<T>& given, const char* name) {
  const auto* const* matrix = std::get_if<0>(&given);
  if (matrix != nullptr && *matrix == nullptr) throw InputError(fmt::format("eigenpairs: {} is null", name));
  const auto source =
      matrix != nullptr ? make_matrix_source(**matrix) : make_matrix_source(std::get<1>(given));
  if (source->rows() != source->cols()) {
    throw InputError(
        fmt::format("eigenpairs: {} must be square, but is {} × {}", name, source->rows(), source->cols()));
  }
  if (source->row_layout() != source->column_layout())
    throw InputError(
        fmt::format("eigenpairs: the ranks must split the rows and the columns of {} alike", name));
  return source->row_layout();
}

/// Returns what `ask` finds in a survey of the matrix's current values.
template <class T, class Ask>
auto ask_survey(const std::unique_ptr<MatrixSource<T>>& source, Ask ask) {
  follow_operands(source->storage(), source->split());
  std::vector<DeviceAccess<const T>> guards;
  if (source->storage()) guards.push_back(source->storage()->read_values());
  if (source->split()) guards.push_back(source->split()->off_rank()->read_values());
  source->follow_values();
  MatrixSurvey<T> survey(*source, nullptr);
  return ask(survey);
}

template <class T>
SparseMatrix<T> with_moduli(SparseMatrix<T> matrix) {
  matrix.local_block().values().abs();
  if (matrix.context().is_distributed()) matrix.off_rank_block().values().abs();
  return matrix;
}

/// Turns each entry that is not zero into 1.
template <class T>
void mark_nonzeros(Vector<T>& x) {
  x.abs();
  Vector<T> ones = x.duplicate(without_values);
  ones.set(1);
  // Two such steps lift even the least positive number past 1.
  for (int step = 0; step < 2; ++step) {
    x.pointwise_min(x, ones);
    x.scale(std::numeric_limits<Real<T>>::max() / 2);
  }
  x.pointwise_min(x, ones);
}

}  // namespace

template <class T>
PencilOperand<T>::PencilOperand(const HermitianOperand<T>& given, const char* name)
    : name_(name), space_(square_layout_of(given, name)) {
  if (const auto* const* matrix = std::get_if<0>(&given)) {
    matrix_ = make_matrix_source(**matrix)->handle();
  } else {
    operator_ = std::get<1>(given);
    callback_ = space_.by_columns(operator_->apply);
  }
  survey();
}

template <class T>
void PencilOperand<T>::survey() {
  traits_ = ask_survey(matrix_ ? make_matrix_source(*matrix_) : make_matrix_source(*operator_),
                       [](MatrixSurvey<T>& survey) { return survey.traits(); });
}

template <class T>
Growth PencilOperand<T>::growth() const {
  return ask_survey(make_matrix_source(*matrix_), [](MatrixSurvey<T>& survey) { return survey.growth(); });
}

template <class T>
void PencilOperand<T>::multiply(const DenseMatrix<T>& x, DenseMatrix<T>& y) const {
  matrix_ ? matrix_->multiply(space_.joined(x), space_.joined(y)) : callback_(x, y);
}

template <class T>
Vector<T> PencilOperand<T>::identity_rows() const {
  Vector<T> has_diagonal = matrix_->diagonal();
  Vector<T> has_more(space_.layout());
  with_moduli<T>(add<T>(1, *matrix_, -1, SparseMatrix<T>::from_diagonal(has_diagonal)))
      .multiply(space_.constant(1), has_more);
  mark_nonzeros(has_diagonal);
  mark_nonzeros(has_more);
  has_more.pointwise_multiply(has_more, has_diagonal);
  has_diagonal.axpy(-1, has_more);
  return has_diagonal;
}

template <class T>
void PencilOperand<T>::keep_only(const Vector<T>& is_free) {
  matrix_ = matrix_->duplicate();
  matrix_->scale_rows(is_free);
  matrix_->scale_columns(is_free);
  survey();
}

template <class T>
Vector<T> PencilOperand<T>::row_sizes(const Vector<T>& units) const {
  Vector<T> weights = units.duplicate();
  weights.reciprocal();
  Vector<T> sizes(space_.layout());
  if (matrix_) {
    with_moduli(matrix_->duplicate()).multiply(weights, sizes);
  } else {
    // The largest of so many products with entries in (−2, 2) is near the row's sum, for a short row.
    constexpr Index probes = 6;
    DenseMatrix<T> random = space_.zeros(probes);
    DenseMatrix<T> products = space_.zeros(probes);
    space_.joined(random).set_random(0, -2, 2);
    random.scale_rows(weights.local());
    multiply(random, products);
    for (Index j = 0; j < probes; ++j) sizes.local().pointwise_max_abs(sizes.local(), products.column(j));
  }
  sizes.pointwise_multiply(sizes, units);
  if (const Extremum<T> largest = sizes.max(); !std::isfinite(largest.value))
    throw InputError(fmt::format("eigenpairs: row {} of {} has a NaN or an infinity", largest.index, name_));
  return sizes;
}

template <class T>
int PencilOperand<T>::apparent_sign() const {
  if (!matrix_ || traits_.opposite_diagonals > 0) return 0;
  if (!traits_.looks_definite && traits_.zero_diagonals == 0) return 0;
  Vector<T> diagonal = matrix_->diagonal();
  const int sign = diagonal.min().value < 0 ? -1 : 1;
  if (traits_.looks_definite) return sign;
  Vector<T> lacks_diagonal = row_sizes(space_.constant(1));
  mark_nonzeros(lacks_diagonal);
  mark_nonzeros(diagonal);
  lacks_diagonal.axpy(-1, diagonal);
  return lacks_diagonal.max().value > 0 ? 0 : sign;
}

#define RV_INSTANTIATE(T) template class PencilOperand<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
