#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <type_traits>
#include <vector>

#include "resolvent/array.hpp"
#include "resolvent/error.hpp"
#include "resolvent/index_list.hpp"

namespace resolvent {

template <Scalar T>
class GhostedVector;
template <Scalar T>
class DeviceScalar;
template <Scalar T>
class DeviceCoefficient;

/// Asks duplicate() for zeros in place of the values.
struct WithoutValues {
  explicit WithoutValues() = default;
};
inline constexpr WithoutValues without_values{};

template <Scalar T>
struct Extremum {
  Real<T> value;
  Index index;
};

template <Scalar T>
struct Norms {
  Real<T> one;
  Real<T> two;
};

template <Scalar T>
struct DotAndNorm {
  T dot;
  Real<T> norm;
};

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
  /// If this throws InputError, the memory is still the user's.
  static Vector adopt(const Context& context, T* data, Index size, Memory where,
                      std::function<void(T*)> deleter) {
    if (!deleter)
      throw InputError("adopt: the deleter is empty; wrap() takes memory that is not to be freed");
    return Vector(detail::Window(context, Vector::layout(size), data, where,
                                 detail::untyped_deleter(std::move(deleter))));
  }

  /// Joins the ranks' parts, which belong to Context::local(), into a vector that shares their entries.
  static Vector from_local(const RowLayout& rows, Vector part) {
    return Vector(part.window().as_part_of(rows));
  }

  /// A view of this rank's own entries. What is done to it involves no other rank.
  Vector local() { return Vector(this->window().local()); }
  Vector local() const { return view(0, this->size()).local(); }

  /// Uses the user's memory for this rank's entries, for a scope.
  Borrowed borrow(T* data, Memory where) { return {this->window(), data, where}; }

  /// Uses the user's memory, and the values in it, for this rank's entries from now on: as adopt() does, or
  /// with no deleter as wrap() does. Views, matrices and solvers that share the entries follow. The former
  /// memory is freed, unless it was wrapped. If this throws, nothing has changed hands.
  void replace_memory(T* data, Memory where, std::function<void(T*)> deleter = nullptr) {
    this->window().replace_memory(data, where, detail::untyped_deleter(std::move(deleter)));
  }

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

  /// A new vector with the same values and the same binding.
  Vector duplicate() const;
  /// A new vector of zeros with the same layout and the same binding.
  Vector duplicate(WithoutValues) const;

  void set(T value);
  /// Uniform in [0, 1), as are both parts of a complex entry. A seed gives the same bits on every device.
  void set_random(std::uint64_t seed);
  /// Uniform in [low, high). Each part of a complex entry lies between those parts of the bounds, and equal
  /// bounds give that value.
  void set_random(std::uint64_t seed, T low, T high);
  void copy_from(const Vector& x);
  /// Exchanges the entries, not the memory: views and wrapped memory see the change.
  void swap_values(Vector& x);
  void swap_values(Vector&& x) { swap_values(x); }

  // In these a vector whose coefficient is 0 is not read, so it is not copied and its NaNs do not spread.

  /// this = alpha this
  void scale(T alpha);
  /// this += alpha x
  void axpy(T alpha, const Vector& x);
  /// this = beta this + x
  void aypx(T beta, const Vector& x);
  /// this = alpha x + beta this
  void axpby(T alpha, const Vector& x, T beta);
  /// this = alpha x + y
  void waxpy(T alpha, const Vector& x, const Vector& y);
  /// this = alpha x + beta y + gamma this
  void axpbypcz(T alpha, const Vector& x, T beta, const Vector& y, T gamma);
  /// this += Σ alphas[j] xs[j], in one pass for every 16 vectors. None of them may be this one.
  void multi_axpy(std::span<const T> alphas, std::span<const Vector> xs);

  // The same with coefficients on the device, which the host does not wait for: see device_scalar.hpp.

  void scale(const DeviceCoefficient<T>& alpha);
  void axpy(const DeviceCoefficient<T>& alpha, const Vector& x);
  void aypx(const DeviceCoefficient<T>& beta, const Vector& x);
  void axpby(const DeviceCoefficient<T>& alpha, const Vector& x, const DeviceCoefficient<T>& beta);
  void waxpy(const DeviceCoefficient<T>& alpha, const Vector& x, const Vector& y);
  /// this += factor Σ alphas[j] xs[j], where every rank holds alphas whole.
  void multi_axpy(const Vector& alphas, std::span<const Vector> xs, T factor = 1);

  /// this[i] = x[i] y[i]
  void pointwise_multiply(const Vector& x, const Vector& y);
  /// this[i] = x[i] / y[i]. A zero divisor gives an infinity or a NaN.
  void pointwise_divide(const Vector& x, const Vector& y);
  /// this[i] = the lesser of x[i] and y[i], by real part; x[i] in a tie; or the one that is NaN.
  void pointwise_min(const Vector& x, const Vector& y);
  /// The same for the greater.
  void pointwise_max(const Vector& x, const Vector& y);
  /// this[i] = max(|x[i]|, |y[i]|), or NaN if either is.
  void pointwise_max_abs(const Vector& x, const Vector& y);
  /// this[i] += alpha
  void shift(T alpha);
  void conjugate();
  /// this[i] = |this[i]|
  void abs();
  /// this[i] = 1 / this[i], but a zero stays zero.
  void reciprocal();

  // Each entry becomes its function's value, as in <cmath>: a real entry outside the domain becomes NaN, and
  // a complex one takes the principal branch.

  void exp();
  /// The natural logarithm.
  void log();
  void sqrt();
  void pow(T exponent);

  /// this[k] = x[indices[k]]. Here and in the scatters, x may not be this vector, and neither may be
  /// distributed: see Scatter.
  void gather(const Vector& x, const IndexList& indices);
  /// this[indices[k]] = x[k]. Whatever writes to listed entries refuses a repeated index.
  void scatter(const Vector& x, const IndexList& indices);
  /// this[indices[k]] += x[k]
  void scatter_add(const Vector& x, const IndexList& indices);

  /// These two move no other entries between host and device, and leave neither side out of date.
  /// Of a distributed vector, each rank may list any entries.
  std::vector<T> get_values(const IndexList& indices) const;
  void set_values(const IndexList& indices, std::span<const T> values);

  T sum() const;
  /// The first of the least entries, by real part; or the first NaN. {+∞, -1} if the vector is empty.
  Extremum<T> min() const;
  /// The first of the greatest entries, by real part; or the first NaN. {-∞, -1} if the vector is empty.
  Extremum<T> max() const;

  // Norms use the modulus, neither overflow nor underflow on the way, and are NaN if any entry is.

  /// The 2-norm.
  Real<T> norm() const;
  Real<T> norm_1() const;
  Real<T> norm_infinity() const;
  Norms<T> norms_1_and_2() const;

  // These leave the number on the device, and return at once.

  void sum(DeviceScalar<T>& result) const;
  void norm(DeviceScalar<T>& result) const;
  void norm_1(DeviceScalar<T>& result) const;
  void norm_infinity(DeviceScalar<T>& result) const;

 private:
  friend class DenseMatrix<T>;
  friend class GhostedVector<T>;
  friend struct detail::Internals;
  explicit Vector(detail::Window window) : Array<T>(std::move(window)) {}
};

/// xᴴy: the first argument is conjugated.
template <Scalar T>
T dot(const Vector<T>& x, const Vector<T>& y);

/// xᵀy
template <Scalar T>
T dot_unconjugated(const Vector<T>& x, const Vector<T>& y);

/// xᴴy and ‖y‖₂, in one pass.
template <Scalar T>
DotAndNorm<T> dot_and_norm(const Vector<T>& x, const Vector<T>& y);

/// xs[j]ᴴy for each j, reading y once for every 16 vectors.
template <Scalar T>
std::vector<T> multi_dot(std::type_identity_t<std::span<const Vector<T>>> xs, const Vector<T>& y);

// These leave their numbers on the device, and return at once. Every rank holds the results whole.

template <Scalar T>
void dot(const Vector<T>& x, const Vector<T>& y, DeviceScalar<T>& result);

template <Scalar T>
void dot_unconjugated(const Vector<T>& x, const Vector<T>& y, DeviceScalar<T>& result);

template <Scalar T>
void dot_and_norm(const Vector<T>& x, const Vector<T>& y, DeviceScalar<T>& product, DeviceScalar<T>& norm);

template <Scalar T>
void multi_dot(std::type_identity_t<std::span<const Vector<T>>> xs, const Vector<T>& y, Vector<T>& results);

/// The same, into a view.
template <Scalar T>
void multi_dot(std::type_identity_t<std::span<const Vector<T>>> xs, const Vector<T>& y, Vector<T>&& results) {
  multi_dot<T>(xs, y, results);
}

}  // namespace resolvent
