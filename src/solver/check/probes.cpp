#include "solver/check/probes.hpp"

#include <fmt/core.h>

#include "core/launch.hpp"
#include "core/ranks/communicator.hpp"
#include "operator/null_vectors.hpp"
#include "operator/power_method.hpp"
#include "solver/check/residual_meter.hpp"
#include "solver/check/symptom_kernels.hpp"

#include "vector/kernels.hpp"

namespace resolvent::detail {

template <class V>
double measure_nonlinearity(const Operator<V>& matrix, Index cols) {
  Backend& backend = matrix.backend();
  const Buffer<V> u = random_unit<V>(matrix, cols, 1);
  const Buffer<V> v = random_unit<V>(matrix, cols, 2);
  const Buffer<V> sum(backend, cols);
  generate(backend, cols, sum.data(), Axpy<V>{V{1}, u.data(), v.data()});
  const Buffer<V> difference(backend, matrix.rows());
  const Buffer<V> product(backend, matrix.rows());
  const double size = stretch<V>(matrix, sum.data(), difference);
  for (const Buffer<V>* part : {&u, &v}) {
    const auto share = static_cast<RealOf<V>>(stretch<V>(matrix, part->data(), product) / size);
    generate(backend, matrix.rows(), difference.data(),
             Axpy<V>{V{-share}, product.data(), difference.data()});
  }
  return make_unit(matrix, difference);
}

/// The bar is high enough for entries that were rounded to seven digits. Aᴴ is not at hand, so its vectors
/// are tested against a random vector in the range of A.
template <class V>
void require_null_spaces(const CheckedMatrix<V>& matrix, const Equilibration<V>& rows,
                         const Subspace<V>* null_space, const Subspace<V>* beyond_range) {
  constexpr double bar = null_vector_tolerance<V>;
  const ResidualMeter<V> meter{matrix, rows.weights(), 0};
  Backend& backend = meter.backend();
  const Buffer<V> y(backend, meter.rows());
  if (null_space != nullptr) require_null_vectors(matrix, rows.weights(), *null_space);
  if (beyond_range == nullptr) return;
  stretch<V>(matrix.product, random_unit<V>(matrix.product, matrix.unknowns).data(), y);
  for (int k = 0; k < beyond_range->dimension(); ++k) {
    const V* vector = beyond_range->vector(k);
    const Dots<V> overlap =
        meter.ranks().total(reduce(backend, y.size(), MeasureOverlap<V>{vector, y.data()}));
    if (modulus(overlap.cross) <= 100 * bar * std::sqrt(overlap.square) + 4 * epsilon<V>) continue;
    throw InputError(
        fmt::format("null vector {}, counted from 0, is not in the null space of the adjoint Aᴴ{}", k,
                    beyond_range == null_space ? ", which for this matrix differs from that of A; give both "
                                                 "null spaces, or declare neither"
                                               : ""));
  }
}

#define RV_INSTANTIATE(V)                                                                                 \
  template double measure_nonlinearity(const Operator<V>&, Index);                                        \
  template void require_null_spaces(const CheckedMatrix<V>&, const Equilibration<V>&, const Subspace<V>*, \
                                    const Subspace<V>*);
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
