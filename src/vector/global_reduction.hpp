#pragma once

#include "core/internals.hpp"
#include "core/ranks/global_sums.hpp"

namespace resolvent::detail {

/// reduce() over every rank's n entries, for a Sum made of doubles that `+=` adds one by one. A transport
/// that works on the stream adds them there. Collective; blocks.
template <class Kernel>
typename Kernel::Sum reduce_globally(const Context& context, Backend& backend, Index n,
                                     const Kernel& kernel) {
  using Sum = typename Kernel::Sum;
  static_assert(sizeof(Sum) <= Communicator::shared_sum_bytes);
  const Communicator& ranks = ranks_of(context);
  if (ranks.is_alone() || !ranks.transport().is_stream_ordered())
    return ranks.total(reduce(backend, n, kernel));

  // A rank with no entries, or with entries bound to the CPU, must still take the others' way.
  Backend& device = backend_of(context);
  const bool sums_on_device = n > 0 && &backend == &device;
  const int teams = sums_on_device ? device.teams(n, occupancy<Kernel>) : 1;
  const GlobalSums& global = ranks.shared_sums();
  const Buffer<Sum> buffer(device, teams);
  const Partials<Sum> partials{buffer.data(), teams};
  Sum sum{};
  if (sums_on_device) {
    launch_teams(device, {teams}, Reduce<Kernel>{n, kernel, partials});
  } else {
    sum = reduce(backend, n, kernel);
    device.copy(buffer.data(), &sum, {sizeof(Sum)}, Direction::to_device);
  }
  device.copy(&sum, global(partials, 1).data, {sizeof(Sum)}, Direction::to_host);
  return sum;
}

}  // namespace resolvent::detail
