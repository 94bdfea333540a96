#pragma once

// Products with seeded random vectors of norm 1. Each of these blocks.

#include "core/launch.hpp"
#include "core/ranks/communicator.hpp"
#include "vector/hermitian.hpp"
#include "vector/kernels.hpp"

namespace resolvent::detail {

/// Scales x to norm 1 unless it is zero, and returns the norm that it had.
template <class V>
double make_unit(const Operator<V>& matrix, const Buffer<V>& x) {
  Backend& backend = matrix.backend();
  const double norm = matrix.ranks().total(reduce(backend, x.size(), Norm2<V>{x.data()})).root();
  if (norm > 0) generate(backend, x.size(), x.data(), Normalised<V>{x.data(), norm});
  return norm;
}

template <class V>
Buffer<V> random_unit(const Operator<V>& matrix, Index n, std::uint64_t seed = 0) {
  Buffer<V> x(matrix.backend(), n);
  generate(matrix.backend(), n, x.data(),
           RandomProbe<V>{Uniform<RealOf<V>>(seed, matrix.ranks().total_before(n)), nullptr});
  make_unit(matrix, x);
  return x;
}

/// y = A x / ‖A x‖. Returns ‖A x‖.
template <class V>
double stretch(const Operator<V>& matrix, const V* x, const Buffer<V>& y) {
  matrix.apply({x}, {y.data()}, {});
  return make_unit(matrix, y);
}

/// A lower bound on ‖A‖₂.
template <class V>
double estimate_norm(const Operator<V>& matrix, const Operator<V>& adjoint) {
  const Buffer<V> x = random_unit<V>(matrix, adjoint.rows());
  const Buffer<V> y(matrix.backend(), matrix.rows());
  double norm = 0;
  for (int round = 0; round < 3; ++round) {
    stretch<V>(matrix, x.data(), y);
    norm = stretch<V>(adjoint, y.data(), x);
  }
  return norm;
}

}  // namespace resolvent::detail
