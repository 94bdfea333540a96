#pragma once

#include "resolvent/array.hpp"

namespace resolvent {

/// A vector of scalars. Array gives it its guards.
///
/// Operations run on the context's device and return at once, except those that return a number.
/// An operand may be the vector itself; one that only partly overlaps it is refused with AccessError.
template <Scalar T>
class Vector : public Array<T> {
 public:
  using Array<T>::Array;

  /// All zeros, with its host side in pinned memory, which is copied faster.
  static Vector pinned(const Context& context, Index size) {
    return Vector(detail::Window(context, Vector::layout(size), true));
  }

  /// Uses the user's memory, and never frees it. Every write is passed on to it at once, so it is never out
  /// of date. After writing to it directly, call values_changed().
  static Vector wrap(const Context& context, T* data, Index size, Memory where) {
    return Vector(detail::Window(context, Vector::layout(size), data, where, nullptr));
  }

  /// Takes over the user's memory, and calls the deleter when the vector and its views are gone.
  static Vector adopt(const Context& context, T* data, Index size, Memory where,
                      std::function<void(T*)> deleter) {
    auto release = [deleter = std::move(deleter)](void* memory) { deleter(static_cast<T*>(memory)); };
    return Vector(detail::Window(context, Vector::layout(size), data, where, release));
  }

  /// Uses size() entries of the user's memory for a scope.
  Borrowed borrow(T* data, Memory where) { return {this->window(), data, where}; }

  /// Says that the user wrote directly to memory that is wrapped or borrowed.
  void values_changed() { this->window().values_changed(); }

  /// Every operation with a bound operand runs on the CPU. Views share the setting with their parent.
  void bind_to_cpu(bool bound = true) { this->window().bind_to_cpu(bound); }
  bool bound_to_cpu() const { return this->window().bound_to_cpu(); }

  /// A vector that shares `size` entries with this one, and keeps them alive.
  Vector view(Index first, Index size) { return Vector(this->window().view({first, 0, size, 1}, true)); }
  /// A write through this one throws AccessError.
  Vector view(Index first, Index size) const {
    return Vector(this->window().view({first, 0, size, 1}, false));
  }

  void set(T value);
  void copy_from(const Vector& x);
  void scale(T alpha);
  /// this += alpha x
  void axpy(T alpha, const Vector& x);

  Real<T> norm() const;
};

/// xᴴy: the first argument is conjugated.
template <Scalar T>
T dot(const Vector<T>& x, const Vector<T>& y);

}  // namespace resolvent
