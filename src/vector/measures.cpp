// The operations that reduce vectors to numbers. Each waits for its result.

#include "core/launch.hpp"
#include "core/operation.hpp"
#include "resolvent/vector.hpp"
#include "vector/cost.hpp"
#include "vector/kernels.hpp"
#include "vector/measure_kernels.hpp"

namespace resolvent {

using namespace detail;

namespace {

constexpr std::size_t dots_per_pass = 16;

template <template <class> class Kernel, class T, class... Settings>
auto measure(const char* name, double multiply_adds, const Vector<T>& x, Settings... settings) {
  Operation operation(name, entrywise_cost<T>(x.size(), multiply_adds, 1), x);
  return reduce(operation.backend(), x.size(), Kernel<Native<T>>{operation.read(x), settings...});
}

template <template <class> class Kernel, class T>
auto measure_pair(const char* name, double multiply_adds, const Vector<T>& x, const Vector<T>& y) {
  require_size(name, "the length of y", y.size(), x.size());
  Operation operation(name, entrywise_cost<T>(x.size(), multiply_adds, 2), x, y);
  return reduce(operation.backend(), x.size(), Kernel<Native<T>>{operation.read(x), operation.read(y)});
}

template <class T>
Extremum<T> extremum(const char* name, const Vector<T>& x, Real<T> sign) {
  const auto [value, index] = measure<measures::Maximum>(name, 0, x, sign);
  return {sign * value, index == FirstIndex::none ? -1 : index};
}

/// Appends xs[k]ᴴy for each k. The kernel's spare places repeat the last vector, which is then in the cache.
template <int Width, class T, class V>
void append_dots(Backend& backend, Index n, std::span<const V* const> xs, const V* y, std::vector<T>& dots) {
  measures::MultiDot<V, Width> kernel{.y = y};
  const auto count = static_cast<int>(xs.size());
  for (int k = 0; k < Width; ++k) kernel.xs[k] = xs[std::min(k, count - 1)];
  const auto sums = reduce(backend, n, kernel);
  for (int k = 0; k < count; ++k) dots.push_back(from_native<T>(sums[k]));
}

/// With the narrowest kernel that holds them.
template <class T, class V>
void one_pass(Backend& backend, Index n, std::span<const V* const> xs, const V* y, std::vector<T>& dots) {
  if (xs.size() == 1) return dots.push_back(from_native<T>(reduce(backend, n, Dot<V>{xs[0], y})));
  if (xs.size() <= 4) return append_dots<4>(backend, n, xs, y, dots);
  if (xs.size() <= 8) return append_dots<8>(backend, n, xs, y, dots);
  append_dots<dots_per_pass>(backend, n, xs, y, dots);
}

}  // namespace

template <Scalar T>
T Vector<T>::sum() const {
  return from_native<T>(measure<measures::Total>("vector sum", 0.5, *this));
}

template <Scalar T>
Extremum<T> Vector<T>::min() const {
  return extremum("vector min", *this, -1);
}

template <Scalar T>
Extremum<T> Vector<T>::max() const {
  return extremum("vector max", *this, 1);
}

template <Scalar T>
Real<T> Vector<T>::norm() const {
  return static_cast<Real<T>>(measure<Norm2>("vector norm", 1, *this).root());
}

template <Scalar T>
Real<T> Vector<T>::norm_1() const {
  return static_cast<Real<T>>(measure<measures::Norm1>("vector norm_1", 0.5, *this));
}

template <Scalar T>
Real<T> Vector<T>::norm_infinity() const {
  return measure<measures::NormInfinity>("vector norm_infinity", 0, *this).value;
}

template <Scalar T>
Norms<T> Vector<T>::norms_1_and_2() const {
  const auto [moduli, squares] = measure<measures::Norms1And2>("vector norms_1_and_2", 1.5, *this);
  return {static_cast<Real<T>>(moduli), static_cast<Real<T>>(squares.root())};
}

template <Scalar T>
T dot(const Vector<T>& x, const Vector<T>& y) {
  return from_native<T>(measure_pair<Dot>("vector dot", 1, x, y));
}

template <Scalar T>
T dot_unconjugated(const Vector<T>& x, const Vector<T>& y) {
  if constexpr (is_complex<T>) {
    return from_native<T>(measure_pair<measures::DotUnconjugated>("vector dot_unconjugated", 1, x, y));
  } else {
    return dot(x, y);
  }
}

template <Scalar T>
DotAndNorm<T> dot_and_norm(const Vector<T>& x, const Vector<T>& y) {
  const auto [cross, squares] = measure_pair<measures::DotAndSquares>("vector dot_and_norm", 2, x, y);
  return {from_native<T>(cross), static_cast<Real<T>>(squares.root())};
}

template <Scalar T>
std::vector<T> multi_dot(std::type_identity_t<std::span<const Vector<T>>> xs, const Vector<T>& y) {
  if (xs.empty()) return {};
  for (const Vector<T>& x : xs)
    require_size("vector multi_dot", "the length of one of xs", x.size(), y.size());
  const auto count = static_cast<double>(xs.size());
  Operation operation("vector multi_dot", entrywise_cost<T>(y.size(), count, count + 1), y);
  for (const Vector<T>& x : xs) operation.include(window_of(x));

  const auto* shared = operation.read(y);
  std::vector<T> dots;
  std::vector<const Native<T>*> group;
  for (const Vector<T>& x : xs) {
    group.push_back(operation.read(x));
    if (group.size() < dots_per_pass && &x != &xs.back()) continue;
    one_pass<T, Native<T>>(operation.backend(), y.size(), group, shared, dots);
    group.clear();
  }
  return dots;
}

#define RV_INSTANTIATE(T)                                                  \
  template T Vector<T>::sum() const;                                       \
  template Extremum<T> Vector<T>::min() const;                             \
  template Extremum<T> Vector<T>::max() const;                             \
  template Real<T> Vector<T>::norm() const;                                \
  template Real<T> Vector<T>::norm_1() const;                              \
  template Real<T> Vector<T>::norm_infinity() const;                       \
  template Norms<T> Vector<T>::norms_1_and_2() const;                      \
  template T dot(const Vector<T>&, const Vector<T>&);                      \
  template T dot_unconjugated(const Vector<T>&, const Vector<T>&);         \
  template DotAndNorm<T> dot_and_norm(const Vector<T>&, const Vector<T>&); \
  template std::vector<T> multi_dot(std::span<const Vector<T>>, const Vector<T>&);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent
