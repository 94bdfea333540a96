// Vector's entrywise elementary functions, minima and maxima.

#include "core/launch.hpp"
#include "vector/cost.hpp"
#include "vector/operations/function_kernels.hpp"
#include "vector/own_rows.hpp"

namespace resolvent {

using namespace detail;

namespace {

template <class T>
void apply_function(const char* name, Vector<T>& x, functions::Function function, T exponent = 0) {
  ranks_among(x).together([&] {
    Vector<T> own = x.local();
    Operation operation(name, entrywise_cost<T>(own.size(), 0.5, 2), own);
    for_each(operation.backend(), own.size(),
             functions::Apply<Native<T>>{operation.modify(own), function, to_native(exponent)});
  });
}

template <class T>
void choose_entries(const char* name, functions::Choice choice, Vector<T>& out, const Vector<T>& x,
                    const Vector<T>& y) {
  const auto work = [&](Vector<T> own, const Vector<T>& own_x, const Vector<T>& own_y) {
    require_size(name, "the length of x", own_x.size(), own.size());
    require_size(name, "the length of y", own_y.size(), own.size());
    Operation operation(name, entrywise_cost<T>(own.size(), 0, 3), own, own_x, own_y);
    const functions::Extreme<Native<T>> extreme{operation.read(own_x), operation.read(own_y), choice};
    generate(operation.backend(), own.size(), operation.overwrite(own, Operation::Aliasing::entrywise),
             extreme);
  };
  any_distributed(out, x, y) ? on_own_rows(name, work, out, x, y) : work(out.local(), x, y);
}

}  // namespace

template <Scalar T>
void Vector<T>::exp() {
  apply_function("vector exp", *this, functions::Function::exp);
}

template <Scalar T>
void Vector<T>::log() {
  apply_function("vector log", *this, functions::Function::log);
}

template <Scalar T>
void Vector<T>::sqrt() {
  apply_function("vector sqrt", *this, functions::Function::sqrt);
}

template <Scalar T>
void Vector<T>::pow(T exponent) {
  apply_function("vector pow", *this, functions::Function::pow, exponent);
}

template <Scalar T>
void Vector<T>::pointwise_min(const Vector& x, const Vector& y) {
  choose_entries("vector pointwise_min", functions::Choice::min, *this, x, y);
}

template <Scalar T>
void Vector<T>::pointwise_max(const Vector& x, const Vector& y) {
  choose_entries("vector pointwise_max", functions::Choice::max, *this, x, y);
}

template <Scalar T>
void Vector<T>::pointwise_max_abs(const Vector& x, const Vector& y) {
  choose_entries("vector pointwise_max_abs", functions::Choice::max_abs, *this, x, y);
}

#define RV_INSTANTIATE(T)                                               \
  template void Vector<T>::exp();                                       \
  template void Vector<T>::log();                                       \
  template void Vector<T>::sqrt();                                      \
  template void Vector<T>::pow(T);                                      \
  template void Vector<T>::pointwise_min(const Vector&, const Vector&); \
  template void Vector<T>::pointwise_max(const Vector&, const Vector&); \
  template void Vector<T>::pointwise_max_abs(const Vector&, const Vector&);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent
