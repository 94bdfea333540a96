#pragma once

// Disjoint sets that many threads join at once (Jaiganesh and Burtscher, HPDC 2018).

#include "core/atomics.hpp"
#include "core/in_turn.hpp"

namespace resolvent::detail {

/// It halves the path as it goes.
RV_KERNEL LocalIndex find_root(LocalIndex* parents, LocalIndex member) {
  LocalIndex parent = load_published(parents + member);
  for (LocalIndex next = 0; parent != (next = load_published(parents + parent)); parent = next) {
    publish(parents + member, next);
    member = parent;
  }
  return parent;
}

/// A set's root is its member of the least `rank(member)`, and so does not depend on the order of the
/// threads. Returns the root that has gained a set, or −1 if the two were in one.
template <class Rank>
RV_KERNEL LocalIndex join_sets(LocalIndex* parents, LocalIndex one, LocalIndex other, Rank rank) {
  while ((one = find_root(parents, one)) != (other = find_root(parents, other))) {
    const LocalIndex root = rank(one) < rank(other) ? one : other;
    const LocalIndex linked = root == one ? other : one;
    if (atomic_exchange_if(parents + linked, linked, root) == linked) return root;
  }
  return -1;
}

/// A one-to-one map whose values look random. As a rank it keeps the trees low, even for a chain (Jayanti and
/// Tarjan, PODC 2016).
RV_KERNEL std::uint32_t scrambled(std::uint32_t number) {
  number = (number ^ number >> 16) * 0x7FEB352DU;
  number = (number ^ number >> 15) * 0x846CA68BU;
  return number ^ number >> 16;
}

}  // namespace resolvent::detail
