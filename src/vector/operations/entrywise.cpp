// Vector's operations that set or change each entry on its own.

#include "core/launch.hpp"
#include "core/operation.hpp"
#include "resolvent/vector.hpp"
#include "vector/cost.hpp"
#include "vector/kernels.hpp"
#include "vector/own_rows.hpp"
#include "vector/update_kernels.hpp"

namespace resolvent {

using namespace detail;

namespace {

constexpr auto entrywise = Operation::Aliasing::entrywise;

}  // namespace

template <Scalar T>
Vector<T> Vector<T>::duplicate() const {
  return ranks_among(*this).together([&] {
    Vector copy = duplicate(without_values);
    copy.copy_from(*this);
    return copy;
  });
}

template <Scalar T>
Vector<T> Vector<T>::duplicate(WithoutValues /*tag*/) const {
  return ranks_among(*this).together([&] {
    Vector zeros =
        any_distributed(*this) ? Vector(this->row_layout()) : Vector(this->context(), this->size());
    zeros.bind_to_cpu(bound_to_cpu());
    return zeros;
  });
}

template <Scalar T>
void Vector<T>::set(T value) {
  if (any_distributed(*this)) return on_own_rows("vector set", &Vector::set, *this, value);
  Operation operation("vector set", entrywise_cost<T>(this->size(), 0, 1), *this);
  generate(operation.backend(), this->size(), operation.overwrite(*this),
           Constant<Native<T>>{to_native(value)});
}

template <Scalar T>
void Vector<T>::copy_from(const Vector& x) {
  if (any_distributed(*this, x)) return on_own_rows("vector copy_from", &Vector::copy_from, *this, x);
  require_size("vector copy_from", "the length of x", x.size(), this->size());
  Operation operation("vector copy", entrywise_cost<T>(x.size(), 0, 2), *this, x);
  const auto* source = operation.read(x);
  auto* target = operation.overwrite(*this, entrywise);
  if (target == source) return;
  operation.backend().copy(target, source, {x.size() * Index{sizeof(T)}}, Direction::on_device);
}

template <Scalar T>
void Vector<T>::swap_values(Vector& x) {
  if (any_distributed(*this, x))
    return on_own_rows(
        "vector swap_values", [](Vector a, Vector b) { a.swap_values(b); }, *this, x);
  require_size("vector swap_values", "the length of x", x.size(), this->size());
  Operation operation("vector swap", entrywise_cost<T>(x.size(), 0, 4), *this, x);
  for_each(operation.backend(), x.size(),
           updates::Swap<Native<T>>{operation.modify(x), operation.modify(*this, entrywise)});
}

template <Scalar T>
void Vector<T>::pointwise_multiply(const Vector& x, const Vector& y) {
  if (any_distributed(*this, x, y))
    return on_own_rows("vector pointwise_multiply", &Vector::pointwise_multiply, *this, x, y);
  require_size("vector pointwise_multiply", "the length of x", x.size(), this->size());
  require_size("vector pointwise_multiply", "the length of y", y.size(), this->size());
  Operation operation("vector pointwise_multiply", entrywise_cost<T>(x.size(), 0.5, 3), *this, x, y);
  const updates::Product<Native<T>> product{operation.read(x), operation.read(y)};
  generate(operation.backend(), x.size(), operation.overwrite(*this, entrywise), product);
}

template <Scalar T>
void Vector<T>::pointwise_divide(const Vector& x, const Vector& y) {
  if (any_distributed(*this, x, y))
    return on_own_rows("vector pointwise_divide", &Vector::pointwise_divide, *this, x, y);
  require_size("vector pointwise_divide", "the length of x", x.size(), this->size());
  require_size("vector pointwise_divide", "the length of y", y.size(), this->size());
  Operation operation("vector pointwise_divide", entrywise_cost<T>(x.size(), 0.5, 3), *this, x, y);
  const auto* dividend = operation.read(x);
  const auto* divisor = operation.read(y);
  for_each(operation.backend(), x.size(),
           updates::Divide<Native<T>>{operation.overwrite(*this, entrywise), dividend, divisor});
}

template <Scalar T>
void Vector<T>::shift(T alpha) {
  if (any_distributed(*this)) return on_own_rows("vector shift", &Vector::shift, *this, alpha);
  Operation operation("vector shift", entrywise_cost<T>(this->size(), 0.5, 2), *this);
  auto* x = operation.modify(*this);
  generate(operation.backend(), this->size(), x, updates::Shifted<Native<T>>{to_native(alpha), x});
}

template <Scalar T>
void Vector<T>::conjugate() {
  if constexpr (is_complex<T>) {
    if (any_distributed(*this)) return on_own_rows("vector conjugate", &Vector::conjugate, *this);
    Operation operation("vector conjugate", entrywise_cost<T>(this->size(), 0, 2), *this);
    auto* x = operation.modify(*this);
    generate(operation.backend(), this->size(), x, updates::Conjugated<Native<T>>{x});
  }
}

template <Scalar T>
void Vector<T>::abs() {
  if (any_distributed(*this)) return on_own_rows("vector abs", &Vector::abs, *this);
  Operation operation("vector abs", entrywise_cost<T>(this->size(), 0.5, 2), *this);
  for_each(operation.backend(), this->size(), updates::TakeModulus<Native<T>>{operation.modify(*this)});
}

template <Scalar T>
void Vector<T>::reciprocal() {
  if (any_distributed(*this)) return on_own_rows("vector reciprocal", &Vector::reciprocal, *this);
  Operation operation("vector reciprocal", entrywise_cost<T>(this->size(), 0.5, 2), *this);
  for_each(operation.backend(), this->size(), updates::Invert<Native<T>>{operation.modify(*this)});
}

#define RV_INSTANTIATE(T)                                                    \
  template Vector<T> Vector<T>::duplicate() const;                           \
  template void Vector<T>::set(T);                                           \
  template Vector<T> Vector<T>::duplicate(WithoutValues) const;              \
  template void Vector<T>::copy_from(const Vector&);                         \
  template void Vector<T>::swap_values(Vector&);                             \
  template void Vector<T>::pointwise_multiply(const Vector&, const Vector&); \
  template void Vector<T>::pointwise_divide(const Vector&, const Vector&);   \
  template void Vector<T>::shift(T);                                         \
  template void Vector<T>::conjugate();                                      \
  template void Vector<T>::abs();                                            \
  template void Vector<T>::reciprocal();
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent
