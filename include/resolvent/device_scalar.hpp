#pragma once

// Numbers that stay on the device: the results of dots and norms, and the coefficients made from them.

#include <optional>

#include "resolvent/vector.hpp"

namespace resolvent {

namespace detail {

/// factor × numerator / denominator. A part that is missing counts as 1.
template <class T>
struct CoefficientParts {
  T factor;
  std::optional<Window> numerator{};
  std::optional<Window> denominator{};
};

}  // namespace detail

/// The coefficient c a / b, for a host number c and device scalars a and b, such as `-rho / sigma` or
/// `1 / norm`. It keeps a and b alive, and the operation that takes it reads their values in stream order.
/// A zero divisor gives an infinity or a NaN.
template <Scalar T>
class DeviceCoefficient {
 public:
  /// A host number, for an operation whose other coefficient is on the device.
  explicit DeviceCoefficient(T value) : implementation_{value} {}

  friend DeviceCoefficient operator-(DeviceCoefficient a) { return T{-1} * std::move(a); }
  friend DeviceCoefficient operator*(T c, DeviceCoefficient a) {
    a.implementation_.factor *= c;
    return a;
  }

 private:
  friend class DeviceScalar<T>;
  friend struct detail::Internals;
  detail::CoefficientParts<T> implementation_;
};

/// A vector of one entry, which every rank holds for itself. Vector's operations do its other arithmetic.
template <Scalar T>
class DeviceScalar : public Vector<T> {
 public:
  /// Zero.
  explicit DeviceScalar(const Context& context) : Vector<T>(context.local(), 1) {}
  /// Shares the entry, which may be a view of a longer vector, or the user's memory.
  explicit DeviceScalar(Vector<T> entry) : Vector<T>(std::move(entry)) {
    if (this->size() != 1 || this->context().is_distributed())
      throw InputError("a DeviceScalar needs a vector of one entry that is not distributed");
  }

  /// Blocks.
  T value() const { return this->host_read()[0]; }

  operator DeviceCoefficient<T>() const {  // NOLINT(*-explicit-*)
    DeviceCoefficient<T> coefficient(1);
    coefficient.implementation_.numerator = this->window();
    return coefficient;
  }

  friend DeviceCoefficient<T> operator-(const DeviceScalar& a) { return T{-1} * a; }
  friend DeviceCoefficient<T> operator*(T c, const DeviceScalar& a) {
    return c * a.operator DeviceCoefficient<T>();
  }
  friend DeviceCoefficient<T> operator/(T c, const DeviceScalar& b) {
    return b.dividing(DeviceCoefficient<T>(c));
  }
  friend DeviceCoefficient<T> operator/(DeviceCoefficient<T> a, const DeviceScalar& b) {
    return b.dividing(std::move(a));
  }

 private:
  DeviceCoefficient<T> dividing(DeviceCoefficient<T> a) const {
    if (a.implementation_.denominator)
      throw InputError("a coefficient has at most one divisor; join two with pointwise_multiply()");
    a.implementation_.denominator = this->window();
    return a;
  }
};

}  // namespace resolvent
