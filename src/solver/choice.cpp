#include "solver/choice.hpp"

#include "core/launch.hpp"
#include "solver/kernels.hpp"
#include "solver/options.hpp"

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
  for (int k = 0; k < 2; ++k) generate(backend, n, probes[k], Probe<V>{Uniform<RealOf<V>>(k), diagonal});
  matrix.apply(probes, products, {});
  const Dots<V> difference = reduce(backend, n, Asymmetry<V>{probes[0], probes[1], products[0], products[1]});
  const double tolerance = std::max(1e-10, 100 * epsilon<V>);
  return modulus(difference.cross) <= tolerance * std::sqrt(difference.square);
}

/// Hermitian with a diagonal of one sign, as a definite matrix is.
template <class T>
bool looks_definite(const SystemMatrix<T>& matrix) {
  using V = Native<T>;
  const Timed timed(matrix.backend(), "solver choice");
  const Buffer<V> diagonal(matrix.backend(), matrix.rows());
  matrix.storage()->find_diagonal(matrix.csr(), diagonal.data());
  const auto signs = reduce(matrix.backend(), matrix.rows(), CountSigns<V>{diagonal.data()});
  return std::max(signs[0], signs[1]) == matrix.rows() && is_hermitian(matrix.exact(), diagonal.data());
}

struct Candidates {
  Method definite;  ///< For a Hermitian definite matrix.
  Method general;
};

Candidates candidates_for(Preconditioner kind) {
  switch (kind) {
    case Preconditioner::lu:
    case Preconditioner::cholesky:
      return {Method::preonly, Method::preonly};
    case Preconditioner::ilu:
      return {Method::gmres, Method::gmres};
    default:
      return {Method::cg, Method::gmres};
  }
}

}  // namespace

template <class T>
Method choose_method(const SystemMatrix<T>& matrix, Preconditioner kind) {
  const auto [definite, general] = candidates_for(kind);
  return definite != general && looks_definite(matrix) ? definite : general;
}

#define RV_INSTANTIATE(T) template Method choose_method(const SystemMatrix<T>&, Preconditioner);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
