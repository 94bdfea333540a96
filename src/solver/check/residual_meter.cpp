#include "solver/check/residual_meter.hpp"

#include "core/launch.hpp"
#include "solver/check/residual_kernels.hpp"
#include "vector/kernels.hpp"

namespace resolvent::detail {

namespace {

template <class V>
TrueResidual measure(const Operator<V>& matrix, const FormResidual<V>& form) {
  if (matrix.rows() == 0)
    matrix.backend().wait();  // As a reduction would: the method's outcome is read next.
  const ResidualSums sums = matrix.ranks().total(reduce(matrix.backend(), matrix.rows(), form));
  return {{sums.plain.root(), sums.weighted.root()}, sums.largest.value, sums.x_largest.value};
}

}  // namespace

template <class V>
void ResidualMeter<V>::subtract_precisely(const V* b, const V* x, V* r) const {
  if (subtract_dense) return subtract_dense({b}, {x}, {r});
  if (matrix.blocks == nullptr) {
    matrix.product.apply({x}, {r}, {});
    return generate(backend(), rows(), r, Corrected<V>{b, r, -1});
  }
  const auto& [local, off_rank, plan] = *matrix.blocks;
  const Extended<V> all = matrix.with_ghosts(x);
  for_each_warp(backend(), local.slices(), WideResidual<V>{local, off_rank, b, all.data, r});
}

template <class V>
TrueResidual ResidualMeter<V>::copy(const V* from, V* to) const {
  const auto n = static_cast<double>(rows());
  const Timed timed(backend(), "solver norm", {n * flops_per_multiply_add<V>, 2 * n * sizeof(V)});
  return measure<V>(matrix.product, {from, to, true, weights, nullptr});
}

template <class V>
double ResidualMeter<V>::largest_entry(const V* x) const {
  return ranks().total(reduce(backend(), matrix.unknowns, FindLargestModulus<V>{x})).value;
}

/// r is scaled first, since an underflow in Aᴴr would pass for success. A slope below ε is rounding.
template <class V>
TrueResidual ResidualMeter<V>::finish(V* r, TrueResidual residual) const {
  if (adjoint == nullptr || residual.norms.plain == 0) return residual;
  generate(backend(), rows(), r, Normalised<V>{r, residual.norms.plain});
  adjoint->apply({r}, {gradient}, {});
  const double size = ranks().total(reduce(backend(), adjoint->rows(), Norm2<V>{gradient})).root();
  if (std::isfinite(size) && std::isfinite(matrix_norm))
    residual.slope = size == 0 ? epsilon<V> : std::max(size / matrix_norm, epsilon<V>);
  return residual;
}

template <class V>
std::vector<TrueResidual> ResidualMeter<V>::operator()(Columns<const V> b, Columns<const V> x,
                                                       Columns<V> r) const {
  const double entries = static_cast<double>(rows()) * b.count;
  const Timed timed(backend(), "solver true residual",
                    {entries * flops_per_multiply_add<V>, 4 * entries * sizeof(V)});
  const bool widens = summing_epsilon() < epsilon<V>;
  if (!widens) matrix.product.apply(x, r, {});
  if (subtract_dense) subtract_dense(b, x, r);
  std::vector<TrueResidual> residuals;
  for (int column = 0; column < b.count; ++column) {
    if (widens && !subtract_dense) subtract_precisely(b[column], x[column], r[column]);
    TrueResidual residual = measure<V>(matrix.product, {widens ? r[column] : b[column], r[column], widens,
                                                        weights, matrix.is_square ? x[column] : nullptr});
    if (!matrix.is_square) residual.x_largest = largest_entry(x[column]);
    if (std::isinf(residual.x_largest)) residual.norms.plain = std::numeric_limits<double>::quiet_NaN();
    // No row of W |A| |x| is above the largest entry of x.
    residual.rounding = summing_epsilon() * std::sqrt(static_cast<double>(all_rows)) * residual.x_largest;
    residuals.push_back(finish(r[column], residual));
  }
  return residuals;
}

#define RV_INSTANTIATE(V) template struct ResidualMeter<V>;
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
