#pragma once

#include <vector>

#include "mpi/symmetric_heap.hpp"

namespace resolvent::detail {

/// Moves a route's items by writing into the peers' symmetric memory. Each leg has two flags: the receiver
/// invites the sender, who then writes, and says that it has.
///
/// A rank awaits every write that is aimed at it. So once its stream has passed a move, it may free its
/// memory without asking the others.
class OneSidedRoute {
 public:
  /// Items arrive in `inbox`, which the legs need not fill. Collective.
  OneSidedRoute(gpu::GpuBackend& backend, const Communicator& ranks, SymmetricHeap& heap, Route route,
                const SymmetricBlock& inbox);

  bool is_empty() const { return route_.sends.empty() && route_.receives.empty(); }

  /// Lets the peers overwrite the inbox. Call it once before each move.
  void invite(cudaStream_t stream) const;
  /// The outbox is in symmetric memory too.
  void move(const std::byte* outbox, Index item_bytes, cudaStream_t stream) const;

 private:
  /// What a sender knows of its receiver.
  struct Destination {
    ChunkPlace inbox;
    Index first;
    ChunkPlace arrival;
  };

  ChunkPlace invitation(std::size_t send) const;
  ChunkPlace arrival(std::size_t receive) const;
  SymmetricFlag* flag_at(ChunkPlace place) const;

  const SymmetricHeap& heap_;
  Route route_;
  SymmetricBlock flags_;
  std::vector<Destination> destinations_;  // For each send.
  std::vector<ChunkPlace> invitations_;    // For each receive, the sender's flag.
};

}  // namespace resolvent::detail
