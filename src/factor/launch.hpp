#pragma once

#include <span>
#include <vector>

#include "core/in_turn.hpp"
#include "core/launch.hpp"

namespace resolvent::detail {

/// Launches InTurn, with a ticket of its own.
template <class Kernel>
void for_each_in_turn(Backend& backend, Index n, const Kernel& kernel) {
  const Buffer<unsigned> ticket(backend, 1);
  ticket.zero();
  const InTurn<Kernel> launched{n, ticket.data(), kernel};
  launch_teams(backend, launched.grid(backend), launched);
}

/// Blocks.
template <class V>
Buffer<V> upload(Backend& backend, const std::vector<V>& values) {
  Buffer<V> buffer(backend, std::ssize(values));
  if (!values.empty()) backend.copy(buffer.data(), values.data(), {buffer.bytes()}, Direction::to_device);
  return buffer;
}

/// Blocks.
template <class V>
std::vector<V> download(Backend& backend, const V* data, Index size) {
  std::vector<V> values(size);
  if (size > 0) backend.copy(values.data(), data, {size * Index{sizeof(V)}}, Direction::to_host);
  return values;
}

}  // namespace resolvent::detail
