// The operations that reduce vectors to numbers. Each waits for its result.

#include "core/launch.hpp"
#include "core/operation.hpp"
#include "resolvent/vector.hpp"
#include "vector/cost.hpp"
#include "vector/global_reduction.hpp"
#include "vector/kernels.hpp"
#include "vector/measure_kernels.hpp"
#include "vector/operations/dot_passes.hpp"
#include "vector/own_rows.hpp"

namespace resolvent {

using namespace detail;

namespace {

template <template <class> class Kernel, class T>
auto measure(const char* name, double multiply_adds, const Vector<T>& x) {
  const auto work = [&](const Vector<T>& own) {
    Operation operation(name, entrywise_cost<T>(own.size(), multiply_adds, 1), own);
    return reduce_globally(x.context(), operation.backend(), own.size(),
                           Kernel<Native<T>>{operation.read(own)});
  };
  return on_own_rows_or_whole(name, work, x);
}

template <template <class> class Kernel, class T>
auto measure_pair(const char* name, double multiply_adds, const Vector<T>& x, const Vector<T>& y) {
  const auto work = [&](const Vector<T>& own_x, const Vector<T>& own_y) {
    require_size(name, "the length of y", own_y.size(), own_x.size());
    Operation operation(name, entrywise_cost<T>(own_x.size(), multiply_adds, 2), own_x, own_y);
    return reduce_globally(x.context(), operation.backend(), own_x.size(),
                           Kernel<Native<T>>{operation.read(own_x), operation.read(own_y)});
  };
  return on_own_rows_or_whole(name, work, x, y);
}

/// For a greatest value, which no transport finds: the host compares the ranks' own.
template <template <class> class Kernel, class T, class... Settings>
auto greatest(const char* name, const Vector<T>& x, Settings... settings) {
  const auto work = [&](const Vector<T>& own) {
    Operation operation(name, entrywise_cost<T>(own.size(), 0, 1), own);
    auto found = reduce(operation.backend(), own.size(), Kernel<Native<T>>{operation.read(own), settings...});
    if constexpr (requires { found.index; }) {
      if (found.index != FirstIndex::none) found.index += first_own_row(x);
    }
    return ranks_of(x.context()).total(found);
  };
  return on_own_rows_or_whole(name, work, x);
}

template <class T>
Extremum<T> extremum(const char* name, const Vector<T>& x, Real<T> sign) {
  const auto [value, index] = greatest<measures::Maximum>(name, x, sign);
  return {sign * value, index == FirstIndex::none ? -1 : index};
}

/// The vectors are this rank's parts of those in the context.
template <class T>
std::vector<T> dots_of_parts(const Context& context, std::span<const Vector<T>> xs, const Vector<T>& y) {
  require_dots(context, xs, y);
  if (xs.empty()) return {};
  Operation operation("vector multi_dot", cost_of_dots(xs, y), y);
  std::vector<T> dots;
  DotPasses<T>(operation, xs, y).run([&](const auto& kernel, int count) {
    const auto sums = reduce_globally(context, operation.backend(), y.size(), kernel);
    if constexpr (requires { sums[0]; }) {
      for (int k = 0; k < count; ++k) dots.push_back(from_native<T>(sums[k]));
    } else {
      dots.push_back(from_native<T>(sums));
    }
  });
  return dots;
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
  return greatest<measures::NormInfinity>("vector norm_infinity", *this).value;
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
  const auto work = [&](const Vector<T>& own_y, std::span<const Vector<T>> own_xs) {
    return dots_of_parts(y.context(), own_xs, own_y);
  };
  return on_own_rows_or_whole("vector multi_dot", work, y, xs);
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
