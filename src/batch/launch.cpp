#include "batch/launch.hpp"

#include <algorithm>
#include <limits>

namespace resolvent::detail::batch {

Index most_shared_bytes(Backend& backend) {
  constexpr Index simulated_bytes = 192 << 10;
  if constexpr (gpu::is_built) {
    if (backend.device() == Device::gpu) return gpu::most_shared_bytes(backend);
  }
  return backend.is_accelerator() ? simulated_bytes : 0;
}

Index shared_bytes_each(Backend& backend, int occupancy) {
  constexpr Index kept_by_the_driver = 1024;
  return most_shared_bytes(backend) / occupancy - kept_by_the_driver;
}

int processors_of(const Backend& backend) { return backend.teams(std::numeric_limits<int>::max(), 1); }

int teams_for(const Backend& backend, Index items, int occupancy, double operations) {
  constexpr double operations_worth_a_thread = 1e5;
  const double most = backend.is_accelerator()
                          ? processors_of(backend) * occupancy
                          : std::min<double>(processors_of(backend), static_cast<double>(items) * operations /
                                                                         operations_worth_a_thread);
  return static_cast<int>(std::clamp<Index>(static_cast<Index>(most), 1, items));
}

Placed TeamMemory::place_bytes(Index bytes, bool may_be_shared) {
  constexpr Index line = 128;
  const bool is_shared = may_be_shared && shared_ + bytes + line <= limit_;
  Index& end = is_shared ? shared_ : own_;
  const Index offset = ceil_div(end, line) * line;
  end = offset + ceil_div(bytes, line) * line;
  return {offset, is_shared};
}

SizedGrid TeamMemory::allocate(Backend& backend, int teams, int threads) {
  constexpr Index most_bytes = Index{2} << 30;
  teams = static_cast<int>(std::clamp<Index>(most_bytes / std::max<Index>(own_, 1), 1, teams));
  buffer_ = Buffer<std::byte>(backend, teams * own_);
  return {teams, threads, shared_};
}

}  // namespace resolvent::detail::batch
