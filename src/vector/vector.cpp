#include "resolvent/vector.hpp"

#include "core/launch.hpp"
#include "core/operation.hpp"
#include "vector/kernels.hpp"

namespace resolvent {

using namespace detail;

namespace {

constexpr auto entrywise = Operation::Aliasing::entrywise;

template <class T>
Cost cost(const Vector<T>& x, double multiply_adds, double passes) {
  const auto n = static_cast<double>(x.size());
  return {n * multiply_adds * flops_per_multiply_add<T>, n * passes * sizeof(T)};
}

}  // namespace

template <Scalar T>
void Vector<T>::set(T value) {
  Operation operation("vector set", cost(*this, 0, 1), *this);
  generate(operation.backend(), this->size(), operation.overwrite(*this),
           Constant<Native<T>>{to_native(value)});
}

template <Scalar T>
void Vector<T>::copy_from(const Vector& x) {
  require_size("copy_from", "the length of x", x.size(), this->size());
  Operation operation("vector copy", cost(x, 0, 2), *this, x);
  const auto* source = operation.read(x);
  auto* target = operation.overwrite(*this, entrywise);
  if (target != source)
    operation.backend().copy(target, source, {x.size() * Index{sizeof(T)}}, Direction::on_device);
}

template <Scalar T>
void Vector<T>::scale(T alpha) {
  Operation operation("vector scale", cost(*this, 0.5, 2), *this);
  auto* y = operation.modify(*this);
  generate(operation.backend(), this->size(), y, Scaled<Native<T>>{to_native(alpha), y});
}

template <Scalar T>
void Vector<T>::axpy(T alpha, const Vector& x) {
  require_size("axpy", "the length of x", x.size(), this->size());
  Operation operation("vector axpy", cost(x, 1, 3), *this, x);
  const auto* added = operation.read(x);
  auto* y = operation.modify(*this, entrywise);
  generate(operation.backend(), x.size(), y, Axpy<Native<T>>{to_native(alpha), added, y});
}

template <Scalar T>
Real<T> Vector<T>::norm() const {
  Operation operation("vector norm", cost(*this, 1, 1), *this);
  return static_cast<Real<T>>(
      reduce(operation.backend(), this->size(), Norm2<Native<T>>{operation.read(*this)}).root());
}

template <Scalar T>
T dot(const Vector<T>& x, const Vector<T>& y) {
  require_size("dot", "the length of y", y.size(), x.size());
  Operation operation("vector dot", cost(x, 1, 2), x, y);
  return from_native<T>(
      reduce(operation.backend(), x.size(), Dot<Native<T>>{operation.read(x), operation.read(y)}));
}

#define RV_INSTANTIATE(T)   \
  template class Vector<T>; \
  template T dot(const Vector<T>&, const Vector<T>&);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent
