#include "mpi/one_sided_route.hpp"

namespace resolvent::detail {

namespace {

/// Sends the peer of each leg in `told` its value, and returns one from the peer of each leg in `heard`.
template <class Value, class ValueFor>
std::vector<Value> tell_peers(const Communicator& ranks, const std::vector<Leg>& told, ValueFor value_for,
                              const std::vector<Leg>& heard) {
  std::vector<Value> outgoing(told.size());
  std::vector<Value> incoming(heard.size());
  std::vector<Message> sends;
  std::vector<Message> receives;
  for (std::size_t k = 0; k < told.size(); ++k) {
    outgoing[k] = value_for(k);
    sends.push_back({told[k].peer, &outgoing[k], sizeof(Value)});
  }
  for (std::size_t k = 0; k < heard.size(); ++k)
    receives.push_back({heard[k].peer, &incoming[k], sizeof(Value)});
  ranks.exchange(sends, receives);
  return incoming;
}

constexpr Index flag_bytes = sizeof(SymmetricFlag);

}  // namespace

OneSidedRoute::OneSidedRoute(gpu::GpuBackend& backend, const Communicator& ranks, SymmetricHeap& heap,
                             Route route, const SymmetricBlock& inbox)
    : heap_(heap),
      route_(std::move(route)),
      flags_(backend, ranks, heap, (std::ssize(route_.sends) + std::ssize(route_.receives)) * flag_bytes) {
  backend.wait();  // The flags must be zero before a peer learns where they are.
  const auto destination = [&](std::size_t k) {
    return Destination{inbox.place(), route_.receives[k].first, arrival(k)};
  };
  destinations_ = tell_peers<Destination>(ranks, route_.receives, destination, route_.sends);
  invitations_ = tell_peers<ChunkPlace>(
      ranks, route_.sends, [&](std::size_t k) { return invitation(k); }, route_.receives);
}

void OneSidedRoute::invite(cudaStream_t stream) const {
  for (std::size_t k = 0; k < route_.receives.size(); ++k)
    heap_.world().raise(flag_at(invitations_[k]), route_.receives[k].peer, stream);
}

/// A flag is lowered before the peer is answered, and so before it can be raised again. No rank awaits an
/// arrival before it has sent all, so none can wait in a circle.
void OneSidedRoute::move(const std::byte* outbox, Index item_bytes, cudaStream_t stream) const {
  const NvshmemWorld& world = heap_.world();
  for (std::size_t k = 0; k < route_.sends.size(); ++k) {
    const Leg& leg = route_.sends[k];
    const Destination& to = destinations_[k];
    world.await_and_lower(flag_at(invitation(k)), stream);
    world.put_and_raise(heap_.address(to.inbox + to.first * item_bytes), outbox + leg.first * item_bytes,
                        leg.count * item_bytes, flag_at(to.arrival), leg.peer, stream);
  }
  for (std::size_t k = 0; k < route_.receives.size(); ++k) world.await_and_lower(flag_at(arrival(k)), stream);
}

ChunkPlace OneSidedRoute::invitation(std::size_t send) const {
  return flags_.place() + static_cast<Index>(send) * flag_bytes;
}

ChunkPlace OneSidedRoute::arrival(std::size_t receive) const {
  return flags_.place() + static_cast<Index>(route_.sends.size() + receive) * flag_bytes;
}

SymmetricFlag* OneSidedRoute::flag_at(ChunkPlace place) const {
  return reinterpret_cast<SymmetricFlag*>(heap_.address(place));
}

}  // namespace resolvent::detail
