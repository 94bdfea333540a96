#include "distributed/halo.hpp"

#include <algorithm>
#include <numeric>

#include "core/launch.hpp"
#include "distributed/halo_kernels.hpp"

namespace resolvent::detail {

HaloChannel::HaloChannel(const HaloPlan& plan, Route route, Index most_item_bytes, HaloUse use)
    : ranks_(plan.ranks()), route_(std::move(route)), use_(use) {
  if (ranks_.is_alone()) return;
  channel_ = (use == HaloUse::once ? ranks_.staged() : ranks_.transport()).open(route_, most_item_bytes);
}

void HaloChannel::exchange(Index item_bytes, const std::function<void()>& meanwhile) const {
  if (!channel_) {
    if (meanwhile) meanwhile();
    return;
  }
  if (use_ == HaloUse::repeated) ranks_.commit_to_stream();
  channel_->exchange(item_bytes, meanwhile);
  ranks_.halo_messages.count += std::ssize(route_.sends);
  ranks_.halo_messages.bytes += route_.sent() * item_bytes;
}

template <class V>
GhostFetch<V>::GhostFetch(const HaloPlan& plan, int max_columns, HaloUse use)
    : plan_(plan), channel_(plan, plan.route(), max_columns * Index{sizeof(V)}, use) {}

template <class V>
void GhostFetch<V>::receive(Columns<const V> own, const std::function<void()>& meanwhile) const {
  generate(plan_.backend(), plan_.route().sent() * own.count, static_cast<V*>(channel_.outbox()),
           PackItems<V>{plan_.sent_on_device(), own});
  channel_.exchange(own.count * Index{sizeof(V)}, meanwhile);
}

template <class V>
void GhostFetch<V>::unpack(Columns<V> ghosts) const {
  for_each(plan_.backend(), plan_.ghosts().count() * ghosts.count,
           UnpackItems<V>{static_cast<const V*>(channel_.inbox()), plan_.places_on_device(), ghosts});
}

template <class V>
void GhostFetch<V>::operator()(Columns<const V> own, Columns<V> ghosts,
                               const std::function<void()>& meanwhile) const {
  receive(own, meanwhile);
  unpack(ghosts);
}

template <class V>
Columns<const V> GhostFetch<V>::view(Columns<const V> own, Columns<V> spare,
                                     const std::function<void()>& meanwhile) const {
  receive(own, meanwhile);
  if (own.count == 1 && plan_.places_on_device() == nullptr) return {static_cast<const V*>(channel_.inbox())};
  unpack(spare);
  return spare;
}

template <class V>
GhostReturn<V>::GhostReturn(const HaloPlan& plan, int max_columns, HaloUse use)
    : plan_(plan), channel_(plan, plan.route().reversed(), max_columns * Index{sizeof(V)}, use) {
  const std::vector<Index>& entries = plan.sent();
  std::vector<Index> items(entries.size());
  std::iota(items.begin(), items.end(), 0);
  std::ranges::stable_sort(items, {}, [&](Index item) { return entries[item]; });
  std::vector<Index> starts;
  for (Index k = 0; k < std::ssize(items); ++k) {
    if (k == 0 || entries[items[k]] != entries[items[k - 1]]) starts.push_back(k);
  }
  starts.push_back(std::ssize(items));
  items_ = uploaded(plan.backend(), items);
  starts_ = uploaded(plan.backend(), starts);
}

template <class V>
void GhostReturn<V>::operator()(Columns<const V> ghosts, Columns<V> own, StopFlags stopped,
                                const std::function<void()>& meanwhile) const {
  Backend& backend = plan_.backend();
  generate(backend, plan_.ghosts().count() * own.count, static_cast<V*>(channel_.outbox()),
           PackItems<V>{plan_.places_on_device(), ghosts});
  channel_.exchange(own.count * Index{sizeof(V)}, meanwhile);
  for_each(backend, (starts_.size() - 1) * own.count,
           AddItems<V>{static_cast<const V*>(channel_.inbox()), starts_.data(), items_.data(),
                       plan_.sent_on_device(), own, stopped});
}

template <class V>
Extended<V> extended(const HaloPlan& plan, const V* own) {
  Extended<V> result{.data = own};
  if (plan.ranks().is_alone()) return result;
  const Ghosts& ghosts = plan.ghosts();
  V* tail = nullptr;
  if (ghosts.count() > 0) {
    result.copy = Buffer<V>(plan.backend(), ghosts.own() + ghosts.count());
    result.data = result.copy.data();
    tail = result.copy.data() + ghosts.own();
    plan.backend().copy(result.copy.data(), own, {ghosts.own() * Index{sizeof(V)}}, Direction::on_device);
  }
  GhostFetch<V>(plan, 1, HaloUse::once)({own}, {tail});
  return result;
}

#define RV_INSTANTIATE(V)        \
  template class GhostFetch<V>;  \
  template class GhostReturn<V>; \
  template Extended<V> extended(const HaloPlan&, const V*);
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
