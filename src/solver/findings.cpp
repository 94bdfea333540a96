#include "solver/findings.hpp"

#include "core/launch.hpp"
#include "solver/normal_matrix.hpp"
#include "solver/survey_kernels.hpp"
#include "vector/hermitian.hpp"

namespace resolvent::detail {

namespace {

/// One pass over the columns for the diagonal, and a product with two vectors for the symmetry.
template <class T, class V = Native<T>>
MatrixTraits survey(const SystemMatrix<T>& matrix, Buffer<V>& diagonal) {
  Backend& backend = matrix.backend();
  const Timed timed(backend, "solver choice");
  const Index rows = matrix.rows();
  const bool is_square = rows == matrix.cols();
  if (is_square && matrix.storage()) {
    diagonal = Buffer<V>(backend, rows);
    matrix.storage()->find_diagonal(*matrix.csr(), diagonal.data());
  }
  const bool hermitian =
      is_square && is_hermitian<V>(matrix.exact(), diagonal.data(), std::max(1e-10, 100 * epsilon<V>));
  if (!matrix.storage()) return {hermitian};

  using Rows = SurveyRows<V>;
  constexpr Index samples = 2048;
  const auto stride =
      static_cast<int>(rows / samples) | 1;  // Odd, so that it does not keep step with a grid.
  const auto totals = reduce(backend, rows, Rows{*matrix.csr(), diagonal.data(), stride});
  const bool has_one_sign =
      std::max(totals[Rows::positive], totals[Rows::negative]) == static_cast<double>(rows);
  return {.is_hermitian = hermitian,
          .looks_definite = hermitian && has_one_sign && totals[Rows::negative_minors] == 0,
          .zero_diagonals = static_cast<Index>(totals[Rows::zero]),
          .weak_share = totals[Rows::weak] / std::max(totals[Rows::sampled], 1.0),
          .squared_lengths = totals[Rows::squared_lengths]};
}

}  // namespace

template <class T>
const MatrixTraits& Findings<T>::traits() {
  if (!traits_) traits_ = survey(matrix_, diagonal_);
  return *traits_;
}

template <class T>
const MatrixTraits* Findings<T>::other_traits() {
  if (other_ == nullptr) return nullptr;
  Buffer<V> diagonal;
  if (!other_traits_) other_traits_ = survey(*other_, diagonal);
  return &*other_traits_;
}

template <class T>
const Forecast& Findings<T>::forecast(Factoring what) {
  if (const auto known = forecasts_.find(what); known != forecasts_.end()) return known->second;
  const SharedStorage<T> source = what == Factoring::normal_equations
                                      ? derive_normal_matrix(matrix_.storage()).matrix
                                      : matrix_.storage();
  const auto values = source->read_values();
  return forecasts_[what] =
             forecast_factors(matrix_.backend(), source->csr(values), kind_of(what), most_factor_entries);
}

#define RV_INSTANTIATE(T) template class Findings<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
