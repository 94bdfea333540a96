#include "dense/factorisation/factors.hpp"
#include "dense/factorisation/triangular_solve.hpp"
#include "dense/norm_kernels.hpp"

namespace resolvent {

using namespace detail;

namespace {

constexpr FactorisationKind qr_kind{.name = "QR",
                                    .factor_operation = "dense QR",
                                    .solve_operation = "dense QR solve",
                                    .cause_of_lost_pivot = FactorisationError::Cause::rank_deficient,
                                    .takes_any_shape = true};

/// Q R is whichever of A and Aᴴ is tall: m × n, with m ≥ n.
template <class T>
class QrFactors final : public Factors<T> {
 public:
  using V = Native<T>;

  QrFactors(const DenseMatrix<T>& a, FactorStorage storage)
      : Factors<T>(qr_kind, a, storage), tau_(a.context(), std::min(a.rows(), a.cols())) {}

 private:
  void decompose(Operation& operation, Panel<V> qr) override {
    Backend& backend = operation.backend();
    blas_for<V>(backend).geqrf(backend, qr, operation.overwrite(tau_));
    const SummedLines<SumOfSquares> squares(backend, {qr.cols, qr.cols, warp_size, true},
                                            SquareInColumn<V>{qr});
    this->check_pivots(backend, QrPivots<V>{qr, squares.sums()});
  }

  double m() const { return static_cast<double>(std::max(this->rows(), this->cols())); }
  double n() const { return static_cast<double>(tau_.size()); }
  double factor_work(const FactorisationKind& /*kind*/) const override { return n() * n() * (m() - n() / 3); }
  double solve_work() const override { return n() * (2 * m() - n() / 2); }

  void solve_in_place(Operation& operation, Panel<const V> qr, bool adjoint, Panel<V> b) const override {
    Backend& backend = operation.backend();
    const V* tau = operation.read(tau_);
    const Panel<const V> r = qr.part(0, 0, qr.cols, qr.cols);
    const Panel<V> top = b.part(0, 0, qr.cols, b.cols);
    const bool is_wide = this->rows() < this->cols();
    if (adjoint == is_wide) {
      // Least squares: x = R⁻¹ (the top of Qᴴ b).
      blas_for<V>(backend).apply_q(backend, {qr, Form::adjoint}, tau, b);
      solve_triangular(backend, Triangle::upper, r, Form::plain, top);
    } else {
      // Least norm: x = Q [R⁻ᴴ b; 0].
      solve_triangular(backend, Triangle::upper, r, Form::adjoint, top);
      blas_for<V>(backend).apply_q(backend, {qr, Form::plain}, tau, b);
    }
  }

  Array<T> tau_;  // The scales of the reflectors.
};

}  // namespace

template <Scalar T>
DenseQr<T>::DenseQr(const DenseMatrix<T>& a) : DenseQr(factors_of<QrFactors>(a, FactorStorage::own)) {}

template <Scalar T>
DenseQr<T> DenseQr<T>::in_place(DenseMatrix<T>& a) {
  return DenseQr(factors_of<QrFactors>(a, FactorStorage::in_place));
}

#define RV_INSTANTIATE(T) template class DenseQr<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent
