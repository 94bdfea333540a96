#include "eigenpairs/panels.hpp"

#include <algorithm>

#include "operator/callback_operator.hpp"

namespace resolvent::detail {

namespace {

[[noreturn]] void end_as_not_finite() {
  throw SearchEnded(StopReason::not_finite,
                    "a NaN or an infinity came from the guess, from a function of yours, or by overflow");
}

}  // namespace

template <class T>
Vector<T> PanelSpace<T>::constant(T value) const {
  Vector<T> vector(layout_);
  vector.set(value);
  return vector;
}

template <class T>
DenseMatrix<T> PanelSpace<T>::joined(const DenseMatrix<T>& panel) const {
  return context().is_distributed() ? DenseMatrix<T>::from_local(layout_, shared(panel)) : shared(panel);
}

template <class T>
PanelMap<T> PanelSpace<T>::by_columns(Apply<T> function) const {
  const auto callback = std::make_shared<CallbackOperator<T>>(layout_, layout_, std::move(function));
  return [callback](const DenseMatrix<T>& x, DenseMatrix<T>& y) {
    using V = Native<T>;
    for (Index j = 0; j < x.cols(); ++j) {
      const auto input = x.column(j).device_read();
      const auto output = y.column(j).device_overwrite();
      callback->apply({reinterpret_cast<const V*>(input.data()), x.rows(), 1},
                      {reinterpret_cast<V*>(output.data()), y.rows(), 1}, {});
    }
  };
}

template <class T>
Coefficients<T> PanelSpace<T>::inner_products(const DenseMatrix<T>& x, const DenseMatrix<T>& y) const {
  Coefficients<T> products(x.cols(), y.cols());
  if (products.values.empty()) return products;
  DenseMatrix<T> own(local_, x.cols(), y.cols());
  x.multiply(y, own, {.left = Form::adjoint});
  std::copy_n(own.host_read().data(), products.values.size(), products.values.begin());
  ranks().add_up(std::span(products.values));
  for (const HostScalar<T>& value : products.values) {
    if (!std::isfinite(std::real(value) + std::imag(value))) end_as_not_finite();
  }
  return products;
}

template <class T>
void PanelSpace<T>::combine(const DenseMatrix<T>& x, const Coefficients<T>& c, DenseMatrix<T> y, T alpha,
                            T beta) const {
  if (c.cols == 0 || (c.rows == 0 && beta == T{1})) return;
  DenseMatrix<T> on_device(local_, c.rows, c.cols);
  std::ranges::transform(c.values, on_device.host_overwrite().data(),
                         [](HostScalar<T> value) { return static_cast<T>(value); });
  x.multiply(on_device, y, {.alpha = alpha, .beta = beta});
}

template <class T>
std::vector<double> PanelSpace<T>::normalise(DenseMatrix<T> x) const {
  const std::vector<Real<T>> norms = joined(x).column_norms().to_host();
  std::vector<double> factors;
  for (const Real<T> norm : norms) {
    if (!std::isfinite(norm)) end_as_not_finite();
    factors.push_back(norm >= std::numeric_limits<Real<T>>::min() ? 1 / double{norm} : 0);
  }
  scale_columns(std::move(x), factors);
  return {norms.begin(), norms.end()};
}

template <class T>
void PanelSpace<T>::scale_columns(DenseMatrix<T> x, const std::vector<double>& factors) const {
  if (factors.size() == 1) return x.scale(static_cast<Real<T>>(factors[0]));
  Vector<T> on_device(local_, x.cols());
  std::ranges::transform(factors, on_device.host_overwrite().data(),
                         [](double factor) { return static_cast<Real<T>>(factor); });
  x.scale_columns(on_device);
}

#define RV_INSTANTIATE(T) template class PanelSpace<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
