#pragma once

#include <cstdint>

#include "operator/factor_watch.hpp"
#include "ordering/weighted_graph.hpp"

namespace resolvent::detail::host {

/// For each vertex, 0 or 1 for one of two sides that no edge joins, or this for the separator between them.
using Sides = std::vector<std::uint8_t>;
inline constexpr std::uint8_t in_separator = 2;

/// A light separator of a connected graph, with sides of about the same weight.
Sides find_separator(const WeightedGraph& graph, const FactorWatch& watch);

}  // namespace resolvent::detail::host
