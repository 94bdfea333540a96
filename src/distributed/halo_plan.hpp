#pragma once

#include <vector>

#include "core/buffer.hpp"
#include "core/internals.hpp"
#include "core/ranks/communicator.hpp"

namespace resolvent::detail {

/// A rank's numbering of a distributed vector's entries: its own, and then the ghosts that it uses.
struct Ghosts {
  RowLayout layout;
  std::vector<Index> indices{};  ///< Global, distinct and other ranks', in any order.

  Index own() const { return layout.local_rows(); }
  Index count() const { return std::ssize(indices); }
  Index global(Index local) const {
    return local < own() ? layout.first_row() + local : indices[local - own()];
  }
  bool is_own(Index index) const { return index >= layout.first_row() && index < layout.first_row() + own(); }
};

/// Who sends which of its entries to whom, so that every rank has its ghosts.
class HaloPlan {
 public:
  /// Collective. Throws InputError for a ghost that is out of range, repeated, or this rank's own.
  explicit HaloPlan(Ghosts ghosts);

  const Ghosts& ghosts() const { return ghosts_; }
  const Context& context() const { return ghosts_.layout.context(); }
  Backend& backend() const { return backend_of(context()); }
  const Communicator& ranks() const { return ranks_of(context()); }

  /// From owners to ghosts.
  const Route& route() const { return route_; }
  /// The own entry that each item of the outbox is.
  const std::vector<Index>& sent() const { return sent_; }
  const Index* sent_on_device() const { return device_sent_.data(); }
  /// The ghost that an item of the inbox is.
  Index place_of(Index item) const { return places_.empty() ? item : places_[item]; }
  /// Null if they arrive in their own order.
  const Index* places_on_device() const { return device_places_.data(); }

 private:
  Ghosts ghosts_;
  Route route_;
  std::vector<Index> sent_;
  std::vector<Index> places_;
  Buffer<Index> device_sent_;
  Buffer<Index> device_places_;
};

/// A copy in device memory. Blocks.
template <class Value>
Buffer<Value> uploaded(Backend& backend, const std::vector<Value>& values) {
  Buffer<Value> copy(backend, std::ssize(values));
  backend.copy(copy.data(), values.data(), {copy.bytes()}, Direction::to_device);
  return copy;
}

/// A copy of device memory. Blocks.
template <class Value>
std::vector<Value> downloaded(Backend& backend, const Value* values, Index count) {
  std::vector<Value> copy(count);
  backend.copy(copy.data(), values, {count * Index{sizeof(Value)}}, Direction::to_host);
  return copy;
}

}  // namespace resolvent::detail
