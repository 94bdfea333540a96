#pragma once

// A plan carried out on vectors in device memory, in either direction. Making and calling these is
// collective. The plan must outlive them. The work given as `meanwhile` overlaps the exchange.

#include "distributed/halo_plan.hpp"
#include "vector/operator.hpp"

namespace resolvent::detail {

/// One that is used only once need not go through the context's transport.
enum class HaloUse { repeated, once };

/// A channel for up to so many columns, or none on a rank that is alone.
class HaloChannel {
 public:
  HaloChannel(const HaloPlan& plan, Route route, Index most_item_bytes, HaloUse use);

  void* outbox() const { return channel_ ? channel_->outbox() : nullptr; }
  const void* inbox() const { return channel_ ? channel_->inbox() : nullptr; }
  void exchange(Index item_bytes, const std::function<void()>& meanwhile) const;

 private:
  const Communicator& ranks_;
  Route route_;
  HaloUse use_;
  std::unique_ptr<Channel> channel_;
};

/// From owners to ghosts.
template <class V>
class GhostFetch {
 public:
  GhostFetch(const HaloPlan& plan, int max_columns, HaloUse use = HaloUse::repeated);

  void operator()(Columns<const V> own, Columns<V> ghosts, const std::function<void()>& meanwhile = {}) const;
  /// The same, but returns the inbox if that holds the ghosts as they are wanted, and else `spare`, filled.
  Columns<const V> view(Columns<const V> own, Columns<V> spare, const std::function<void()>& meanwhile) const;

 private:
  void receive(Columns<const V> own, const std::function<void()>& meanwhile) const;
  void unpack(Columns<V> ghosts) const;

  const HaloPlan& plan_;
  HaloChannel channel_;
};

/// From ghosts to owners, who add them to their entries in the order of the ranks.
template <class V>
class GhostReturn {
 public:
  GhostReturn(const HaloPlan& plan, int max_columns, HaloUse use = HaloUse::repeated);

  /// `meanwhile` may write `own`.
  void operator()(Columns<const V> ghosts, Columns<V> own, StopFlags stopped,
                  const std::function<void()>& meanwhile = {}) const;

 private:
  const HaloPlan& plan_;
  HaloChannel channel_;
  Buffer<Index> items_;   // The inbox's, ordered by the entry that they add to.
  Buffer<Index> starts_;  // Where each such entry's items begin.
};

/// Own entries followed by their ghosts: a copy, or, if there are no ghosts, the own entries themselves.
template <class V>
struct Extended {
  Buffer<V> copy{};
  const V* data = nullptr;
};

/// Collective.
template <class V>
Extended<V> extended(const HaloPlan& plan, const V* own);

}  // namespace resolvent::detail
