#include "vector/hermitian.hpp"

#include "core/launch.hpp"
#include "core/ranks/communicator.hpp"

namespace resolvent::detail {

template <class V>
bool is_symmetric(const Operator<V>& matrix, const V* diagonal, double tolerance, Form mirror) {
  Backend& backend = matrix.backend();
  const Index n = matrix.rows();
  const Buffer<V> memory(backend, 4 * n);
  const Columns<V> probes{memory.data(), n, 2};
  const Columns<V> products{memory.data() + 2 * n, n, 2};
  const Index first = matrix.ranks().total_before(n);
  for (int k = 0; k < 2; ++k)
    generate(backend, n, probes[k], RandomProbe<V>{Uniform<RealOf<V>>(k, first), diagonal});
  matrix.apply(probes, products, {});
  const Dots<V> difference = matrix.ranks().total(
      reduce(backend, n,
             ProbeAsymmetry<V>{probes[0], probes[1], products[0], products[1], mirror == Form::adjoint}));
  return modulus(difference.cross) <= tolerance * std::sqrt(difference.square);
}

#define RV_INSTANTIATE(V) template bool is_symmetric(const Operator<V>&, const V*, double, Form);
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
