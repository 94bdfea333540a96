#include "resolvent/sparse_factorisation.hpp"

#include <fmt/core.h>

#include "core/launch.hpp"
#include "core/operation.hpp"
#include "factor/factorisation.hpp"
#include "factor/panels.hpp"
#include "sparse/derived.hpp"

namespace resolvent {

namespace detail {

template <class T>
class FactorisedMatrix {
 public:
  using V = Native<T>;

  FactorisedMatrix(const SparseMatrix<T>& matrix, Preconditioner kind, const FactorOptions& options)
      : backend_(backend_of(matrix.context())), matrix_(storage_of(matrix)) {
    if (kind != Preconditioner::ilu && kind != Preconditioner::icc && kind != Preconditioner::lu &&
        kind != Preconditioner::cholesky) {
      throw InputError(
          fmt::format("a sparse factorisation is ilu, icc, lu or cholesky, not {}", to_string(kind)));
    }
    require_size("a sparse factorisation", "the number of columns", matrix.cols(), matrix.rows());
    factorisation_ = make_factorisation<V>(backend_, matrix_->csr(matrix_->values().device_read()),
                                           {backend_, matrix.rows(), kind, options});
  }

  Factorisation<V>& current() {
    if (version_ != matrix_->version()) {
      version_.reset();
      factorisation_->set_values(matrix_->csr(matrix_->values().device_read()));
      version_ = matrix_->version();
    }
    return *factorisation_;
  }

  void solve(const Window& b, const Window& x, Form form) {
    require_system(matrix_->context(), matrix_->rows(), matrix_->cols(), &window_of(matrix_->values()), b, x);
    const bool transposes = form == Form::transposed || form == Form::adjoint;
    const bool conjugates = is_complex<V> && (form == Form::adjoint || form == Form::conjugated);
    const Operator<V>& inverse = transposes ? current().transposed_inverse() : current().inverse();
    const LocalIndex* targets = transposes ? current().pivot_rows() : nullptr;
    const Index n = b.rows();
    const int width = static_cast<int>(std::min<Index>(widest_panel(n), b.cols()));
    const Buffer<V> work(backend_, conjugates || targets != nullptr ? 2 * n * width : 0);

    const Timed timed(backend_, "factor solve");
    const Lease b_lease = b.lease(Memory::device, Intent::read);
    const Lease x_lease = x.lease(Memory::device, Intent::overwrite);
    for (Index first = 0; first < b.cols(); first += width) {
      const auto in = panel_of<const V>(b_lease, b, first, width);
      const auto out = panel_of<V>(x_lease, x, first, width);
      if (work.size() == 0) {
        inverse.apply(in, out, {});
        continue;
      }
      // conj(M) x = b is M conj(x) = conj(b), and M⁻ᵀ = Pᵀ (P M)⁻ᵀ.
      const Columns<V> before{work.data(), n, in.count};
      const Columns<V> after{work.data() + n * width, n, in.count};
      const Grid grid{grid_of_tiles(backend_, n).teams, in.count};
      launch_teams(backend_, grid, Rearrange<V>{n, in, before, conjugates, nullptr});
      inverse.apply(before, after, {});
      launch_teams(backend_, grid, Rearrange<V>{n, after, out, conjugates, targets});
    }
  }

 private:
  Backend& backend_;
  std::shared_ptr<SparseStorage<T>> matrix_;
  std::unique_ptr<Factorisation<V>> factorisation_;
  std::optional<Index> version_;
};

}  // namespace detail

template <Scalar T>
SparseFactorisation<T>::SparseFactorisation(const SparseMatrix<T>& matrix, Preconditioner kind,
                                            const FactorOptions& options)
    : implementation_(std::make_unique<detail::FactorisedMatrix<T>>(matrix, kind, options)) {}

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
