#include "resolvent/sparse_factorisation.hpp"

#include <fmt/core.h>

#include "core/launch.hpp"
#include "core/operation.hpp"
#include "factor/factorisation.hpp"
#include "factor/launch.hpp"
#include "operator/panels.hpp"
#include "sparse/derived/derived.hpp"

namespace resolvent {

namespace detail {

template <class T>
class FactorisedMatrix {
 public:
  using V = Native<T>;

  FactorisedMatrix(const SparseMatrix<T>& matrix, Preconditioner kind, const FactorOptions& options,
                   Heartbeat heartbeat)
      : backend_(backend_of(matrix.context())),
        matrix_(storage_of(matrix)),
        heartbeat_(std::move(heartbeat)) {
    if (const auto& traits = type_of(kind).factors; !traits || !traits->eliminates) {
      throw InputError(
          fmt::format("a sparse factorisation is ilu, icc, lu, cholesky or ldlt, not {}", to_string(kind)));
    }
    if (matrix.rows() != matrix.cols())
      throw InputError(fmt::format("a sparse factorisation needs a square matrix, but this one is {} × {}",
                                   matrix.rows(), matrix.cols()));
    const FactorWatch::Watching watching(watch_, heartbeat_);
    factorisation_ = make_factorisation<V>(backend_, matrix_->csr(matrix_->values().device_read()),
                                           {backend_, matrix.rows(), kind, options, watch_});
  }

  Factorisation<V>& current() {
    if (watch_.is_watching()) throw InputError("a factorisation cannot be used from its own heartbeat");
    follow_operands(matrix_);
    if (version_ != matrix_->version()) {
      version_.reset();
      const FactorWatch::Watching watching(watch_, heartbeat_);
      factorisation_->set_values(matrix_->csr(matrix_->values().device_read()));
      version_ = matrix_->version();
    }
    return *factorisation_;
  }

  void solve(const Window& b, const Window& x, Form form) {
    require_system(matrix_->context(), matrix_->rows(), matrix_->cols(), &window_of(matrix_->values()), b, x);
    const int width = static_cast<int>(std::min<Index>(widest_panel(b.rows()), b.cols()));
    const SharedOperator<V> inverse = current().inverse(form, width);

    const Timed timed(backend_, "factor solve");
    const Lease b_lease = b.lease(Memory::device, Intent::read);
    const Lease x_lease = x.lease(Memory::device, Intent::overwrite);
    for (Index first = 0; first < b.cols(); first += width)
      inverse->apply(panel_of<const V>(b_lease, b, first, width), panel_of<V>(x_lease, x, first, width), {});
  }

  TriangularFactors<T> triangles() {
    Triplets lower;
    Triplets upper;
    FactorPositions positions =
        current().list_triangles([&](bool is_upper, Index row, Index column, V value) {
          (is_upper ? upper : lower).add(row, column, from_native<T>(value));
        });
    const Index n = matrix_->rows();
    return {lower.matrix(matrix_->context(), n), upper.matrix(matrix_->context(), n),
            std::move(positions.rows), std::move(positions.columns)};
  }

 private:
  struct Triplets {
    std::vector<Index> rows;
    std::vector<Index> columns;
    std::vector<T> values;

    void add(Index row, Index column, T value) {
      rows.push_back(row);
      columns.push_back(column);
      values.push_back(value);
    }
    SparseMatrix<T> matrix(const Context& context, Index size) const {
      return SparseMatrix<T>::from_triplets(context, size, size, rows, columns, values);
    }
  };

  Backend& backend_;
  std::shared_ptr<SparseStorage<T>> matrix_;
  Heartbeat heartbeat_;
  FactorWatch watch_;
  std::unique_ptr<Factorisation<V>> factorisation_;
  std::optional<Index> version_;
};

}  // namespace detail

template <Scalar T>
SparseFactorisation<T>::SparseFactorisation(const SparseMatrix<T>& matrix, Preconditioner kind,
                                            const FactorOptions& options, Heartbeat heartbeat)
    : implementation_(
          std::make_unique<detail::FactorisedMatrix<T>>(matrix, kind, options, std::move(heartbeat))) {}

template <Scalar T>
SparseFactorisation<T>::SparseFactorisation(SparseFactorisation&&) noexcept = default;

template <Scalar T>
SparseFactorisation<T>& SparseFactorisation<T>::operator=(SparseFactorisation&&) noexcept = default;

template <Scalar T>
SparseFactorisation<T>::~SparseFactorisation() = default;

template <Scalar T>
detail::FactorisedMatrix<T>& SparseFactorisation<T>::implementation() {
  if (!implementation_) throw InputError("this factorisation was moved from");
  return *implementation_;
}

template <Scalar T>
void SparseFactorisation<T>::factor() {
  implementation().current();
}

template <Scalar T>
double SparseFactorisation<T>::shift() {
  return implementation().current().shift();
}

template <Scalar T>
Index SparseFactorisation<T>::entries() {
  return implementation().current().entries();
}

template <Scalar T>
std::optional<FactorSummary> SparseFactorisation<T>::summary() {
  return implementation().current().summary();
}

template <Scalar T>
LogDeterminant<T> SparseFactorisation<T>::log_determinant() {
  const auto found = implementation().current().log_determinant();
  if (!found) throw InputError("the determinant needs complete factors: lu, cholesky or ldlt");
  return {detail::from_native<T>(found->first), found->second};
}

template <Scalar T>
TriangularFactors<T> SparseFactorisation<T>::triangles() {
  return implementation().triangles();
}

template <Scalar T>
void SparseFactorisation<T>::solve(const Vector<T>& b, Vector<T>& x, Form form) {
  implementation().solve(detail::window_of(b), detail::window_of(x), form);
}

template <Scalar T>
void SparseFactorisation<T>::solve(const DenseMatrix<T>& b, DenseMatrix<T>& x, Form form) {
  implementation().solve(detail::window_of(b), detail::window_of(x), form);
}

#define RV_INSTANTIATE(T) template class SparseFactorisation<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent
