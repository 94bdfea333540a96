#include "solver/choice.hpp"

#include "core/launch.hpp"
#include "solver/kernels.hpp"

namespace resolvent::detail {

namespace {

/// If uᴴ(Av) = (Au)ᴴv for random u and v, then almost surely A = Aᴴ. Unlike a comparison of entries this
/// needs no search, and allows the asymmetry that rounding leaves in an assembled matrix.
template <class V>
bool is_hermitian(const Operator<V>& matrix, const V* diagonal) {
  Backend& backend = matrix.backend();
  const Index n = matrix.rows();
  const Buffer<V> memory(backend, 4 * n);
  const Columns<V> probes{memory.data(), n, 2};
  const Columns<V> products{memory.data() + 2 * n, n, 2};
  for (int k = 0; k < 2; ++k) {
    generate(backend, n, probes[k], Probe<V>{Uniform<RealOf<V>>(k), diagonal});
    matrix.apply({probes[k]}, {products[k]}, {});
  }
  const Dots<V> difference = reduce(backend, n, Asymmetry<V>{probes[0], probes[1], products[0], products[1]});
  const double tolerance = std::max(1e-10, 100 * epsilon<V>);
  return modulus(difference.cross) <= tolerance * std::sqrt(difference.square);
}

}  // namespace

template <class V>
Method choose_method(const Operator<V>& matrix, const V* diagonal) {
  const Timed timed(matrix.backend(), "solver choice");
  const auto signs = reduce(matrix.backend(), matrix.rows(), CountSigns<V>{diagonal});
  const bool has_one_sign = std::max(signs[0], signs[1]) == matrix.rows();
  return has_one_sign && is_hermitian(matrix, diagonal) ? Method::cg : Method::gmres;
}

#define RV_INSTANTIATE(V) template Method choose_method(const Operator<V>&, const V*);
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
