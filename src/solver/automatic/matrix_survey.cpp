#include "solver/automatic/matrix_survey.hpp"

#include "compose/auxiliary/decoupling.hpp"
#include "core/launch.hpp"
#include "factor/direct/symmetry.hpp"
#include "solver/automatic/growth.hpp"
#include "solver/automatic/survey_kernels.hpp"
#include "sparse/split/joined_rows.hpp"
#include "vector/hermitian.hpp"

namespace resolvent::detail {

namespace {

template <class Rows>
RowSample sample_of(const typename Rows::Sum& totals) {
  const double measured = totals[Rows::measured];
  if (measured == 0) return {};
  const auto mean = [&](int total) { return totals[total] / measured; };
  return {.off_diagonal_sum = mean(Rows::off_diagonal_sum),
          .off_diagonal_squares = mean(Rows::off_diagonal_squares),
          .smooth_eigenvalue = std::exp(mean(Rows::log_of_row_sum)),
          .negative_shift = mean(Rows::negative_sums) > 0.7 ? std::max(-mean(Rows::row_sum), 0.0) : 0,
          .lacks_constants = mean(Rows::unbalanced) > 0.5};
}

/// One pass over the columns for the diagonal, and a product with two vectors for the symmetry.
template <class T, class V = Native<T>>
MatrixTraits survey(MatrixSource<T>& matrix) {
  Backend& backend = matrix.backend();
  const Timed timed(backend, "solver choice");
  const Index rows = matrix.rows();
  const Index own_rows = matrix.row_layout().local_rows();
  const bool is_square = matrix.row_layout() == matrix.column_layout();
  const V* diagonal = is_square && matrix.storage() ? matrix.diagonal() : nullptr;
  const auto compared_with_its = [&](Form form) {
    return is_square && is_symmetric<V>(matrix.exact(), diagonal, host::symmetry_tolerance<V>, form);
  };
  const bool hermitian = compared_with_its(Form::adjoint);
  if (!matrix.storage()) return {hermitian};

  using Rows = SurveyRows<V>;
  // A sample costs as much as ten products with its row. The stride is odd, so that it does not keep step
  // with a grid.
  const Index samples = std::clamp<Index>(rows / 16, 256, 2048);
  const auto stride = static_cast<int>(rows / samples) | 1;
  const WholeRows<V> whole(*matrix.blocks());
  const Extended<V> all = is_square ? whole.extend(diagonal) : Extended<V>{};
  const auto totals = matrix.ranks().total(reduce(backend, own_rows, Rows{whole.csr(), all.data, stride}));
  double squared_lengths = totals[Rows::squared_lengths];
  if (rows < matrix.cols()) {
    SparseStorage<T>& flipped = matrix.storage()->in_form(Form::adjoint);
    const Csr<V> columns = flipped.csr(flipped.read_values());
    const double own = reduce(backend, columns.rows, Rows{columns, nullptr, 1})[Rows::squared_lengths];
    // A rank sees only its share of each column.
    squared_lengths = matrix.ranks().total(own) * matrix.ranks().size() * matrix.ranks().size();
  }
  const bool has_one_sign =
      std::max(totals[Rows::positive], totals[Rows::negative]) == static_cast<double>(rows);
  return {.is_hermitian = hermitian,
          .looks_definite = hermitian && has_one_sign && totals[Rows::negative_minors] == 0,
          .zero_diagonals = static_cast<Index>(totals[Rows::zero]),
          .opposite_diagonals = static_cast<Index>(std::min(totals[Rows::positive], totals[Rows::negative])),
          .weak_share = totals[Rows::weak] / std::max(totals[Rows::sampled], 1.0),
          .squared_lengths = squared_lengths,
          .is_complex_symmetric = is_complex<V> && !hermitian && compared_with_its(Form::transposed),
          .rows = sample_of<Rows>(totals)};
}

}  // namespace

template <class T>
const MatrixTraits& MatrixSurvey<T>::traits() {
  if (!traits_) traits_ = survey(matrix_);
  return *traits_;
}

template <class T>
const MatrixTraits* MatrixSurvey<T>::other_traits() {
  if (other_ == nullptr) return nullptr;

  if (!other_traits_) other_traits_ = survey(*other_);
  return &*other_traits_;
}

/// No rank sees the whole graph, which is then taken for a mesh in three dimensions.
template <class T>
Growth MatrixSurvey<T>::growth() {
  return matrix_.ranks().size() > 1 ? Growth{} : measure_growth(matrix_.backend(), source().blocks()->local);
}

template <class T>
int MatrixSurvey<T>::cell_size() {
  return find_cell_size(source());
}

#define RV_INSTANTIATE(T) template class MatrixSurvey<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
