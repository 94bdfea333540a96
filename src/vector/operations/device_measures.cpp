// The operations that reduce vectors to numbers, and leave those on the device.

#include <cstddef>

#include "resolvent/device_scalar.hpp"
#include "vector/global_reduction.hpp"
#include "vector/operations/device_scalar_kernels.hpp"
#include "vector/operations/dot_passes.hpp"

namespace resolvent {

using namespace detail;

namespace {

using device_scalars::Quantity;
using device_scalars::TeamSums;

template <class T>
constexpr Quantity scalar_quantity = is_complex<T> ? Quantity::complex : Quantity::real;

/// Room for the partial sums of reductions over this rank's n entries, one after another.
class PendingSums {
 public:
  PendingSums(const Context& context, Backend& backend, Index n, Index bytes_of_a_sum)
      : context_(context),
        backend_(backend),
        n_(n),
        memory_(backend, backend.teams(n, max_occupancy) * bytes_of_a_sum) {}

  template <class Kernel>
  Partials<typename Kernel::Sum> of_this_rank(const Kernel& kernel) const {
    const int teams = backend_.teams(n_, occupancy<Kernel>);
    const Partials<typename Kernel::Sum> partials{reinterpret_cast<typename Kernel::Sum*>(memory_.data()),
                                                  teams};
    launch_teams(backend_, {teams}, Reduce<Kernel>{n_, kernel, partials});
    return partials;
  }

  /// For a Sum made of doubles. Collective. It blocks where it is the host that adds the ranks' sums.
  template <class Kernel>
  TeamSums of_all_ranks(const Kernel& kernel) const {
    const Communicator& ranks = ranks_of(context_);
    if (ranks.is_alone()) return as_doubles(of_this_rank(kernel));
    if (ranks.transport().is_stream_ordered() && &backend_ == &backend_of(context_))
      return as_doubles(ranks.shared_sums()(of_this_rank(kernel), 1));
    using Sum = typename Kernel::Sum;
    const Sum total = reduce_globally(context_, backend_, n_, kernel);
    backend_.copy(memory_.data(), &total, {sizeof(Sum)}, Direction::to_device);
    return as_doubles(Partials<Sum>{reinterpret_cast<Sum*>(memory_.data()), 1});
  }

  template <class V>
  void store(TeamSums sums, Quantity quantity, V* results, int count = 1) const {
    launch_teams(backend_, {1, count}, device_scalars::StoreTotals<V>{sums, quantity, results});
  }

 private:
  template <class Sum>
  static TeamSums as_doubles(Partials<Sum> partials) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): Sum may be one double.
    return {reinterpret_cast<const double*>(partials.data), partials.count, sizeof(Sum) / sizeof(double)};
  }

  const Context& context_;
  Backend& backend_;
  Index n_;
  Buffer<std::byte> memory_;
};

template <template <class> class Kernel, class T, class... Others>
void measure_into(const char* name, double multiply_adds, Quantity quantity, Vector<T>& result,
                  const Vector<T>& x, const Others&... y) {
  using Measure = Kernel<Native<T>>;
  const auto work = [&](const Vector<T>& own_x, const Others&... own_y) {
    (require_size(name, "the length of y", own_y.size(), own_x.size()), ...);
    require_whole_on_rank(name, "the result", window_of(result), 1, x.context());
    Operation operation(name, entrywise_cost<T>(own_x.size(), multiply_adds, 1 + sizeof...(y)), own_x,
                        own_y..., result);
    const PendingSums pending(x.context(), operation.backend(), own_x.size(), sizeof(typename Measure::Sum));
    const TeamSums sums = pending.of_all_ranks(Measure{operation.read(own_x), operation.read(own_y)...});
    pending.store(sums, quantity, operation.overwrite(result));
  };
  on_own_rows_or_whole(name, work, x, y...);
}

}  // namespace

template <Scalar T>
void Vector<T>::sum(DeviceScalar<T>& result) const {
  measure_into<measures::Total, T>("vector sum", 0.5, scalar_quantity<T>, result, *this);
}

template <Scalar T>
void Vector<T>::norm(DeviceScalar<T>& result) const {
  measure_into<Norm2, T>("vector norm", 1, Quantity::root_of_squares, result, *this);
}

template <Scalar T>
void Vector<T>::norm_1(DeviceScalar<T>& result) const {
  measure_into<measures::Norm1, T>("vector norm_1", 0.5, Quantity::real, result, *this);
}

template <Scalar T>
void Vector<T>::norm_infinity(DeviceScalar<T>& result) const {
  using Measure = measures::NormInfinity<Native<T>>;
  constexpr const char* name = "vector norm_infinity";
  ranks_among(*this).together([&] {
    require_whole_on_rank(name, "the result", window_of(result), 1, this->context());
    // No transport finds a greatest value, so the host compares the ranks' own.
    if (this->context().ranks() > 1) return result.set(norm_infinity());
    const Vector own = local();
    Operation operation(name, entrywise_cost<T>(own.size(), 0, 1), own, result);
    const PendingSums pending(own.context(), operation.backend(), own.size(), sizeof(typename Measure::Sum));
    const auto partials = pending.of_this_rank(Measure{operation.read(own)});
    launch_teams(operation.backend(), {1},
                 device_scalars::StoreGreatest<Native<T>>{partials, operation.overwrite(result)});
  });
}

template <Scalar T>
void dot(const Vector<T>& x, const Vector<T>& y, DeviceScalar<T>& result) {
  measure_into<Dot, T>("vector dot", 1, scalar_quantity<T>, result, x, y);
}

template <Scalar T>
void dot_unconjugated(const Vector<T>& x, const Vector<T>& y, DeviceScalar<T>& result) {
  if constexpr (is_complex<T>) {
    measure_into<measures::DotUnconjugated, T>("vector dot_unconjugated", 1, Quantity::complex, result, x, y);
  } else {
    dot(x, y, result);
  }
}

template <Scalar T>
void dot_and_norm(const Vector<T>& x, const Vector<T>& y, DeviceScalar<T>& product, DeviceScalar<T>& norm) {
  using Measure = measures::DotAndSquares<Native<T>>;
  constexpr const char* name = "vector dot_and_norm";
  const auto work = [&](const Vector<T>& own_x, const Vector<T>& own_y) {
    require_size(name, "the length of y", own_y.size(), own_x.size());
    require_whole_on_rank(name, "the product", window_of(product), 1, x.context());
    require_whole_on_rank(name, "the norm", window_of(norm), 1, x.context());
    Operation operation(name, entrywise_cost<T>(own_x.size(), 2, 2), own_x, own_y, product, norm);
    const PendingSums pending(x.context(), operation.backend(), own_x.size(), sizeof(typename Measure::Sum));
    TeamSums sums = pending.of_all_ranks(Measure{operation.read(own_x), operation.read(own_y)});
    // The first guard keeps its value, in case the second is refused.
    auto* cross = operation.modify(product);
    auto* root = operation.overwrite(norm);
    pending.store(sums, scalar_quantity<T>, cross);
    sums.data += static_cast<int>(scalar_quantity<T>);
    pending.store(sums, Quantity::root_of_squares, root);
  };
  on_own_rows_or_whole(name, work, x, y);
}

template <Scalar T>
void multi_dot(std::type_identity_t<std::span<const Vector<T>>> xs, const Vector<T>& y, Vector<T>& results) {
  constexpr const char* name = "vector multi_dot";
  const auto work = [&](const Vector<T>& own_y, std::span<const Vector<T>> own_xs) {
    require_whole_on_rank(name, "the results", window_of(results), std::ssize(xs), y.context());
    require_dots(y.context(), own_xs, own_y);
    if (xs.empty()) return;
    Operation operation(name, cost_of_dots(own_xs, own_y), own_y, results);
    const DotPasses<T> passes(operation, own_xs, own_y);
    const PendingSums pending(y.context(), operation.backend(), own_y.size(),
                              passes.widest * sizeof(Wide<T>));
    auto* next = operation.overwrite(results);
    passes.run([&](const auto& kernel, int count) {
      pending.store(pending.of_all_ranks(kernel), scalar_quantity<T>, next, count);
      next += count;
    });
  };
  on_own_rows_or_whole(name, work, y, xs);
}

#define RV_INSTANTIATE(T)                                                                             \
  template void Vector<T>::sum(DeviceScalar<T>&) const;                                               \
  template void Vector<T>::norm(DeviceScalar<T>&) const;                                              \
  template void Vector<T>::norm_1(DeviceScalar<T>&) const;                                            \
  template void Vector<T>::norm_infinity(DeviceScalar<T>&) const;                                     \
  template void dot(const Vector<T>&, const Vector<T>&, DeviceScalar<T>&);                            \
  template void dot_unconjugated(const Vector<T>&, const Vector<T>&, DeviceScalar<T>&);               \
  template void dot_and_norm(const Vector<T>&, const Vector<T>&, DeviceScalar<T>&, DeviceScalar<T>&); \
  template void multi_dot(std::span<const Vector<T>>, const Vector<T>&, Vector<T>&);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent
