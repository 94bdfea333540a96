#pragma once

#include "core/in_turn.hpp"
#include "core/launch.hpp"
#include "distributed/halo_plan.hpp"

namespace resolvent::detail {

/// Launches InTurn, with a ticket of its own.
template <class Kernel>
void for_each_in_turn(Backend& backend, Index n, const Kernel& kernel) {
  const Buffer<unsigned> ticket(backend, 1);
  ticket.zero();
  const InTurn<Kernel> launched{n, ticket.data(), kernel};
  launch_teams(backend, launched.grid(backend), launched);
}

}  // namespace resolvent::detail
