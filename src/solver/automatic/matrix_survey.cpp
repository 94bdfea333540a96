#include "solver/automatic/matrix_survey.hpp"

#include "compose/normal_matrix.hpp"
#include "compose/subdomain.hpp"
#include "core/launch.hpp"
#include "factor/direct/symmetry.hpp"
#include "solver/automatic/survey_kernels.hpp"
#include "vector/hermitian.hpp"

namespace resolvent::detail {

namespace {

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
  constexpr Index samples = 2048;
  const auto stride =
      static_cast<int>(rows / samples) | 1;  // Odd, so that it does not keep step with a grid.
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
          .weak_share = totals[Rows::weak] / std::max(totals[Rows::sampled], 1.0),
          .squared_lengths = squared_lengths,
          .is_complex_symmetric = is_complex<V> && !hermitian && compared_with_its(Form::transposed)};
}

template <class T>
Forecast forecast_on_one_rank(const SharedStorage<T>& matrix, Factoring what, const FactorWatch& watch) {
  const SharedStorage<T> source =
      what == Factoring::normal_equations ? storage_of<T>(normal_matrix(handle_on(matrix))) : matrix;
  const auto values = source->read_values();
  return forecast_factors(source->backend(), source->csr(values), kind_of(what), watch);
}

/// The first rank makes it, as it would the factors, and alone keeps the order.
template <class T>
Forecast forecast_across_ranks(const SplitMatrix<T>& matrix, Factoring what, const FactorWatch& watch) {
  auto whole = Subdomain<T>::gathered(matrix);
  whole.follow_values();
  const Communicator& ranks = matrix.ranks();
  Forecast forecast;
  watch.on_each_rank(ranks, [&] {
    if (ranks.rank() == 0) forecast = forecast_on_one_rank(whole.matrix(), what, watch);
  });
  return {ranks.total(forecast.entries), ranks.total(forecast.flops), std::move(forecast.order)};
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

template <class T>
const Forecast& MatrixSurvey<T>::forecast(Factoring what) {
  if (const auto known = forecasts_.find(what); known != forecasts_.end()) return known->second;
  matrix_.ranks().agree();
  try {
    return forecasts_[what] = matrix_.ranks().together([&] {
      return matrix_.split() ? forecast_across_ranks(*matrix_.split(), what, watch_)
                             : forecast_on_one_rank(matrix_.storage(), what, watch_);
    });
  } catch (const OutOfMemoryError&) {
    return forecasts_[what] = {.entries = std::numeric_limits<double>::infinity()};
  }
}

#define RV_INSTANTIATE(T) template class MatrixSurvey<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
