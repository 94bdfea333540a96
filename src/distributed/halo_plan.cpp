#include "distributed/halo_plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace resolvent::detail {

namespace {

std::vector<Leg> legs_of(const std::vector<std::vector<Index>>& lists) {
  std::vector<Leg> legs;
  Index first = 0;
  for (int peer = 0; peer < std::ssize(lists); ++peer) {
    if (!lists[peer].empty()) legs.push_back({peer, first, std::ssize(lists[peer])});
    first += std::ssize(lists[peer]);
  }
  return legs;
}

}  // namespace

/// Ghosts travel in ascending order.
HaloPlan::HaloPlan(Ghosts ghosts) : ghosts_(std::move(ghosts)) {
  const auto& [layout, indices] = ghosts_;
  if (!std::ranges::is_sorted(indices)) {
    places_.resize(indices.size());
    std::iota(places_.begin(), places_.end(), 0);
    std::ranges::sort(places_, {}, [this](Index place) { return ghosts_.indices[place]; });
  }
  std::vector<std::vector<Index>> wanted(ranks().size());
  for (Index item = 0; item < ghosts_.count(); ++item) {
    const Index index = indices[place_of(item)];
    const char* fault = index < 0 || index >= layout.rows()                ? "is out of range"
                        : ghosts_.is_own(index)                            ? "is this rank's own"
                        : item > 0 && index == indices[place_of(item - 1)] ? "is listed twice"
                                                                           : nullptr;
    if (fault != nullptr)
      throw InputError(fmt::format("the ghost index {}, of {}, {}", index, layout.rows(), fault));
    const int owner = layout.owner(index);
    wanted[owner].push_back(index - layout.first_row_of(owner));
  }
  route_.receives = legs_of(wanted);
  const std::vector<std::vector<Index>> asked = ranks().all_to_all(std::move(wanted));
  route_.sends = legs_of(asked);
  for (const std::vector<Index>& list : asked) sent_.insert(sent_.end(), list.begin(), list.end());
  device_sent_ = uploaded(backend(), sent_);
  device_places_ = uploaded(backend(), places_);
}

}  // namespace resolvent::detail
