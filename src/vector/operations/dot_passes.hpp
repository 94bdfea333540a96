#pragma once

// The dots of several vectors with one, whether their results go to the host or stay on the device.

#include "vector/cost.hpp"
#include "vector/kernels.hpp"
#include "vector/measure_kernels.hpp"
#include "vector/own_rows.hpp"

namespace resolvent::detail {

/// The vectors are this rank's parts of those in the context. Collective.
template <class T>
void require_dots(const Context& context, std::span<const Vector<T>> xs, const Vector<T>& y) {
  ranks_of(context).require_same("vector multi_dot: the number of vectors", std::ssize(xs));
  for (const Vector<T>& x : xs)
    require_size("vector multi_dot", "the length of one of xs", x.size(), y.size());
}

template <class T>
Cost cost_of_dots(std::span<const Vector<T>> xs, const Vector<T>& y) {
  const auto count = static_cast<double>(xs.size());
  return entrywise_cost<T>(y.size(), count, count + 1);
}

/// Shares the dots xs[k]ᴴy out among passes over y.
template <class T>
class DotPasses {
 public:
  using V = Native<T>;
  static constexpr int widest = 16;

  /// Adds xs to the operation, which settles its back end, and takes the guards.
  DotPasses(Operation& operation, std::span<const Vector<T>> xs, const Vector<T>& y) {
    for (const Vector<T>& x : xs) operation.include(window_of(x));
    y_ = operation.read(y);
    for (const Vector<T>& x : xs) xs_.push_back(operation.read(x));
  }

  /// `pass(kernel, count)` for each group in turn, with the narrowest kernel that holds it.
  template <class Pass>
  void run(Pass pass) const {
    for (Index first = 0; first < std::ssize(xs_); first += widest) {
      const auto count = static_cast<int>(std::min<Index>(widest, std::ssize(xs_) - first));
      if (count == 1) {
        pass(Dot<V>{xs_[first], y_}, count);
      } else if (count <= 4) {
        pass(padded<4>(first, count), count);
      } else if (count <= 8) {
        pass(padded<8>(first, count), count);
      } else {
        pass(padded<widest>(first, count), count);
      }
    }
  }

 private:
  /// The kernel's spare places repeat the last vector, which is then in the cache.
  template <int Width>
  measures::MultiDot<V, Width> padded(Index first, int count) const {
    measures::MultiDot<V, Width> kernel{.y = y_};
    for (int k = 0; k < Width; ++k) kernel.xs[k] = xs_[first + std::min(k, count - 1)];
    return kernel;
  }

  std::vector<const V*> xs_;
  const V* y_;
};

}  // namespace resolvent::detail
