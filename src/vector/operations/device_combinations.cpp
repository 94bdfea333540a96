// Vector's linear combinations whose coefficients are on the device.

#include "core/launch.hpp"
#include "resolvent/device_scalar.hpp"
#include "vector/cost.hpp"
#include "vector/operations/device_scalar_kernels.hpp"
#include "vector/own_rows.hpp"

namespace resolvent {

using namespace detail;

namespace {

/// A vector with its coefficient. If the host's factor is zero, neither takes part.
template <class T>
class DeviceOperand {
 public:
  DeviceOperand(const DeviceCoefficient<T>& coefficient, const Vector<T>& vector)
      : parts_(Internals::implementation(coefficient)), vector_(vector) {}

  bool takes_part() const { return parts_.factor != T{0}; }

  void include_in(Operation& operation, const char* name) const {
    if (takes_part()) operation.include(window_of(vector_));
    for (const auto* scalar : {&parts_.numerator, &parts_.denominator}) {
      if (!*scalar) continue;
      require_whole_on_rank(name, "a coefficient", **scalar, 1, vector_.context());
      if (takes_part()) operation.include(**scalar);
    }
  }

  device_scalars::Term<Native<T>> read(Operation& operation) const {
    if (!takes_part()) return {};
    const auto address = [&](const std::optional<Window>& scalar) {
      return scalar ? operation.read(showing<Vector<T>>(*scalar)) : nullptr;
    };
    return {to_native(parts_.factor), address(parts_.numerator), address(parts_.denominator),
            operation.read(vector_)};
  }

 private:
  const CoefficientParts<T>& parts_;
  const Vector<T>& vector_;
};

/// out = alpha x + beta y
template <class T>
void combine_on_device(const char* name, Vector<T>& out, const DeviceCoefficient<T>& alpha,
                       const Vector<T>& x, const DeviceCoefficient<T>& beta, const Vector<T>& y) {
  if (any_distributed(out, x, y)) {
    const auto work = [&](Vector<T> own, const Vector<T>& own_x, const Vector<T>& own_y) {
      combine_on_device(name, own, alpha, own_x, beta, own_y);
    };
    return on_own_rows(name, work, out, x, y);
  }
  const Index n = out.size();
  require_same_context(name, out.context(), x.context());
  require_same_context(name, out.context(), y.context());
  require_size(name, "the length of x", x.size(), n);
  require_size(name, "the length of y", y.size(), n);
  const DeviceOperand<T> first(alpha, x);
  const DeviceOperand<T> second(beta, y);
  const int terms = first.takes_part() + second.takes_part();
  Operation operation(name, entrywise_cost<T>(n, terms / 2.0, terms + 1), out);
  first.include_in(operation, name);
  second.include_in(operation, name);
  if (n == 0) return;

  using Kernel = device_scalars::Axpby<Native<T>>;
  Kernel kernel{.n = n, .x = first.read(operation), .y = second.read(operation)};
  kernel.out = operation.overwrite(out, Operation::Aliasing::entrywise);
  launch_teams(operation.backend(), {operation.backend().teams(n, occupancy<Kernel>)}, kernel);
}

}  // namespace

template <Scalar T>
void Vector<T>::scale(const DeviceCoefficient<T>& alpha) {
  combine_on_device("vector scale", *this, alpha, *this, DeviceCoefficient<T>(0), *this);
}

template <Scalar T>
void Vector<T>::axpy(const DeviceCoefficient<T>& alpha, const Vector& x) {
  combine_on_device("vector axpy", *this, alpha, x, DeviceCoefficient<T>(1), *this);
}

template <Scalar T>
void Vector<T>::aypx(const DeviceCoefficient<T>& beta, const Vector& x) {
  combine_on_device("vector aypx", *this, DeviceCoefficient<T>(1), x, beta, *this);
}

template <Scalar T>
void Vector<T>::axpby(const DeviceCoefficient<T>& alpha, const Vector& x, const DeviceCoefficient<T>& beta) {
  combine_on_device("vector axpby", *this, alpha, x, beta, *this);
}

template <Scalar T>
void Vector<T>::waxpy(const DeviceCoefficient<T>& alpha, const Vector& x, const Vector& y) {
  combine_on_device("vector waxpy", *this, alpha, x, DeviceCoefficient<T>(1), y);
}

template <Scalar T>
void Vector<T>::multi_axpy(const Vector& alphas, std::span<const Vector> xs, T factor) {
  constexpr const char* name = "vector multi_axpy";
  if (any_distributed(*this, xs)) {
    const auto work = [&](Vector own, std::span<const Vector> own_xs) {
      own.multi_axpy(alphas, own_xs, factor);
    };
    return on_own_rows(name, work, *this, xs);
  }
  const Index count = std::ssize(xs);
  require_whole_on_rank(name, "the coefficients", window_of(alphas), count, this->context());
  for (const Vector& x : xs) {
    require_same_context(name, this->context(), x.context());
    require_size(name, "the length of one of xs", x.size(), this->size());
  }
  if (count == 0 || factor == T{0}) return;

  const auto terms = static_cast<double>(count);
  Operation operation(name, entrywise_cost<T>(this->size(), terms, terms + 2), *this, alphas);
  for (const Vector& x : xs) operation.include(window_of(x));
  const auto* coefficients = operation.read(alphas);
  std::vector<const Native<T>*> entries;
  for (const Vector& x : xs) entries.push_back(operation.read(x));

  using Kernel = device_scalars::MultiAxpy<Native<T>>;
  Kernel kernel{.out = operation.modify(*this), .factor = to_native(factor)};
  for (Index first = 0; first < count; first += Kernel::widest) {
    kernel.alphas = coefficients + first;
    kernel.count = static_cast<int>(std::min<Index>(Kernel::widest, count - first));
    for (int k = 0; k < Kernel::widest; ++k) kernel.xs[k] = entries[first + std::min(k, kernel.count - 1)];
    for_each(operation.backend(), this->size(), kernel);
  }
}

#define RV_INSTANTIATE(T)                                                                                  \
  template void Vector<T>::scale(const DeviceCoefficient<T>&);                                             \
  template void Vector<T>::axpy(const DeviceCoefficient<T>&, const Vector&);                               \
  template void Vector<T>::aypx(const DeviceCoefficient<T>&, const Vector&);                               \
  template void Vector<T>::axpby(const DeviceCoefficient<T>&, const Vector&, const DeviceCoefficient<T>&); \
  template void Vector<T>::waxpy(const DeviceCoefficient<T>&, const Vector&, const Vector&);               \
  template void Vector<T>::multi_axpy(const Vector&, std::span<const Vector>, T);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent
