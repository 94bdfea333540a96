#include "compose/fieldsplit/probes.hpp"

#include "compose/fieldsplit/sweep_kernels.hpp"
#include "operator/power_method.hpp"

namespace resolvent::detail {

namespace {

constexpr double wanted_reduction = 4e-3;

/// Vectors of one layout, and the few operations that the probes need.
template <class V>
class ProbeSpace {
 public:
  explicit ProbeSpace(const RowLayout& layout) : layout_(layout), backend_(backend_of(layout.context())) {}

  Buffer<V> vector() const { return {backend_, layout_.local_rows()}; }
  Buffer<V> random() const {
    Buffer<V> x = vector();
    set(x, RandomProbe<V>{Uniform<RealOf<V>>(0, layout_.first_row()), nullptr});
    return x;
  }
  void set(const Buffer<V>& x, const auto& entries) const { generate(backend_, x.size(), x.data(), entries); }
  Wide<V> dot(const Buffer<V>& x, const Buffer<V>& y) const {
    return ranks_of(layout_.context()).total(reduce(backend_, x.size(), Dot<V>{x.data(), y.data()}));
  }

 private:
  RowLayout layout_;
  Backend& backend_;
};

}  // namespace

template <class T>
bool is_near_its_diagonal(MatrixSource<T>& matrix) {
  using V = Native<T>;
  constexpr int most_steps = 12;
  const Timed timed(matrix.backend(), "fieldsplit probes");
  const ProbeSpace<V> space(matrix.row_layout());
  const V* diagonal = matrix.diagonal();
  const Buffer<V> r = space.random();
  const Buffer<V> p = space.vector();
  const Buffer<V> q = space.vector();
  space.set(r, TimesPowerOfModulus<V>{r.data(), diagonal, 1});
  space.set(p, TimesPowerOfModulus<V>{r.data(), diagonal, -2});
  const double first = real(space.dot(r, p));
  double rho = first;
  for (int step = 0; step < most_steps; ++step) {
    matrix.exact().apply({p.data()}, {q.data()}, {});
    space.set(r, Axpy<V>{static_cast<V>(Wide<V>{-rho} / space.dot(p, q)), q.data(), r.data()});
    space.set(q, TimesPowerOfModulus<V>{r.data(), diagonal, -2});
    const double previous = std::exchange(rho, real(space.dot(r, q)));
    if (rho <= wanted_reduction * wanted_reduction * first) return true;
    space.set(p, Axpy<V>{V{static_cast<RealOf<V>>(rho / previous)}, p.data(), q.data()});
  }
  return false;
}

/// The residual is measured apart from the preconditioner, which may hide the part that it does not reduce.
template <class T>
bool converges_with(MatrixSource<T>& matrix, const Operator<Native<T>>& inverse) {
  using V = Native<T>;
  constexpr int most_steps = 24;
  const Timed timed(matrix.backend(), "fieldsplit probes");
  const ProbeSpace<V> space(matrix.row_layout());
  const V* diagonal = matrix.diagonal();
  const Buffer<V> r = space.random();
  const Buffer<V> p = space.vector();
  const Buffer<V> q = space.vector();
  const double first = real(space.dot(r, r));
  space.set(r, TimesPowerOfModulus<V>{r.data(), diagonal, 1});
  inverse.apply({r.data()}, {p.data()}, {});
  Wide<V> rho = space.dot(r, p);
  for (int step = 0; step < most_steps; ++step) {
    matrix.exact().apply({p.data()}, {q.data()}, {});
    space.set(r, Axpy<V>{static_cast<V>(-rho / space.dot(p, q)), q.data(), r.data()});
    space.set(q, TimesPowerOfModulus<V>{r.data(), diagonal, -2});
    if (real(space.dot(r, q)) <= wanted_reduction * wanted_reduction * first) return true;
    inverse.apply({r.data()}, {q.data()}, {});
    const Wide<V> previous = std::exchange(rho, space.dot(r, q));
    space.set(p, Axpy<V>{static_cast<V>(rho / previous), p.data(), q.data()});
  }
  return false;
}

/// The start has the same weight in each row, so that penalty rows do not swamp the rest.
template <class T>
double least_scaled_eigenvalue(MatrixSource<T>& matrix, const Operator<Native<T>>& inverse) {
  using V = Native<T>;
  constexpr int steps = 2;
  const Timed timed(matrix.backend(), "fieldsplit probes");
  const ProbeSpace<V> space(matrix.row_layout());
  const V* diagonal = matrix.diagonal();
  const Buffer<V> x = space.vector();
  const Buffer<V> weighted = space.vector();
  space.set(x, Constant<V>{V{1}});
  space.set(weighted, TimesPowerOfModulus<V>{x.data(), diagonal, 1});
  for (int step = 0; step < steps; ++step) {
    inverse.apply({weighted.data()}, {x.data()}, {});
    space.set(weighted, TimesPowerOfModulus<V>{x.data(), diagonal, 2});
  }
  const double norm = real(space.dot(x, weighted));
  matrix.exact().apply({x.data()}, {weighted.data()}, {});
  const double quotient = modulus(space.dot(x, weighted)) / norm;
  return std::isfinite(quotient) ? quotient : 0;
}

template <class T>
double skewness(MatrixSource<T>& matrix) {
  using V = Native<T>;
  const V* diagonal = matrix.diagonal();
  if (is_symmetric<V>(matrix.exact(), diagonal, std::sqrt(epsilon<V>))) return 0;
  const ProbeSpace<V> space(matrix.row_layout());
  const Buffer<V> noise = space.random();
  const Buffer<V> product = space.vector();
  const Buffer<V> x = space.vector();
  const Buffer<V> forward = space.vector();
  const Buffer<V> y = space.vector();
  const double square = real(space.dot(noise, noise));
  space.set(noise, TimesPowerOfModulus<V>{noise.data(), diagonal, -1});
  matrix.exact().apply({noise.data()}, {product.data()}, {});
  space.set(x, InCoupledRows<V>{noise.data(), diagonal, noise.data(), product.data()});
  matrix.exact().apply({x.data()}, {forward.data()}, {});
  matrix.adjoint().exact().apply({x.data()}, {y.data()}, {});
  space.set(y, Axpy<V>{V{-1}, forward.data(), y.data()});
  space.set(y, InCoupledRows<V>{y.data(), diagonal, noise.data(), product.data()});
  space.set(y, TimesPowerOfModulus<V>{y.data(), diagonal, -1});
  return std::sqrt(real(space.dot(y, y)) / square);
}

template <class V>
double mean_scaled_eigenvalue(const Operator<V>& matrix, const V* diagonal, const RowLayout& layout) {
  const ProbeSpace<V> space(layout);
  const Buffer<V> x = space.random();
  const Buffer<V> y = space.vector();
  const double square = real(space.dot(x, x));
  space.set(x, TimesPowerOfModulus<V>{x.data(), diagonal, -1});
  matrix.apply({x.data()}, {y.data()}, {});
  return modulus(space.dot(x, y)) / square;
}

/// With v = A₀₁ x, that makes xᴴA₁₀v nearly −vᴴv.
template <class T>
bool has_skew_couplings(FieldBlocks<T>& blocks) {
  using V = Native<T>;
  constexpr double allowed_share = 0.2;
  const ProbeSpace<V> first(blocks.field(0).layout);
  const ProbeSpace<V> second(blocks.field(1).layout);
  const Buffer<V> x = second.random();
  const Buffer<V> v = first.vector();
  const Buffer<V> y = second.vector();
  blocks(0, 1).exact().apply({x.data()}, {v.data()}, {});
  blocks(1, 0).exact().apply({v.data()}, {y.data()}, {});
  const Wide<V> square = first.dot(v, v);
  return modulus(second.dot(x, y) + square) < allowed_share * real(square);
}

template <class V>
double sign_of_definite(const Operator<V>& inverse, const RowLayout& layout) {
  const ProbeSpace<V> space(layout);
  const Buffer<V> x = space.random();
  const Buffer<V> y = space.vector();
  inverse.apply({x.data()}, {y.data()}, {});
  return real(space.dot(x, y)) < 0 ? -1 : 1;
}

#define RV_INSTANTIATE(T)                                                                                 \
  template bool is_near_its_diagonal(MatrixSource<T>&);                                                   \
  template double least_scaled_eigenvalue(MatrixSource<T>&, const Operator<Native<T>>&);                  \
  template bool converges_with(MatrixSource<T>&, const Operator<Native<T>>&);                             \
  template double skewness(MatrixSource<T>&);                                                             \
  template double mean_scaled_eigenvalue(const Operator<Native<T>>&, const Native<T>*, const RowLayout&); \
  template bool has_skew_couplings(FieldBlocks<T>&);                                                      \
  template double sign_of_definite(const Operator<Native<T>>&, const RowLayout&);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
