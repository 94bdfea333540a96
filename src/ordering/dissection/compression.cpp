#include "ordering/dissection/compression.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/algorithms.hpp"
#include "ordering/dissection/subgraph.hpp"

namespace resolvent::detail::dissection {
namespace {

/// The flagged vertices stay, and the others come last.
Reduction keep_flagged(Backend& backend, const GraphView& graph, Index* flags) {
  exclusive_scan(backend, flags, graph.size);
  Buffer<LocalIndex> images(backend, graph.size);
  each(backend, graph.size, NumberKept{flags, images.data()});
  const auto kept = static_cast<LocalIndex>(read_back(backend, flags + graph.size));
  return {induced_subgraph(backend, graph, images.data(), kept), std::move(images)};
}

/// A row of 10 √n entries is dense, as in AMD. So are hubs, whose degrees are far above the mean, if they are
/// too few to add much to a separator of √n. They are shortcuts, which would hide the shape of the rest.
std::optional<int> least_dense_degree(Backend& backend, const GraphView& graph) {
  constexpr Index least_hub_degree = 64;
  constexpr Index hub_ratio = 12;
  const double root = std::sqrt(graph.size);
  const auto always_dense = static_cast<Index>(10 * root);
  const auto least = static_cast<int>(
      std::min(always_dense, std::max(least_hub_degree, hub_ratio * graph.edges / graph.size)));

  std::array<int, CountHighDegrees::classes> counts{};
  const auto on_device = zeros<int>(backend, std::ssize(counts));
  each(backend, graph.size, CountHighDegrees{graph, least, on_device.data()});
  backend.copy(counts.data(), on_device.data(), {.bytes = on_device.bytes()}, Direction::to_host);
  if (std::ranges::max(counts) == 0) return std::nullopt;

  int bits = CountHighDegrees::classes;
  for (Index hubs = 0; bits > 0 && (hubs += counts[bits - 1]) <= static_cast<Index>(root / 4);) --bits;
  return static_cast<int>(std::clamp<Index>(Index{1} << bits, least, always_dense));
}

}  // namespace

Reduction merge_twins(Backend& backend, const GraphView& graph) {
  const Buffer<std::uint64_t> hashes(backend, graph.size);
  const Buffer<LocalIndex> firsts(backend, graph.size);
  const Buffer<Index> is_first(backend, Index{graph.size} + 1);
  fold_rows(backend, graph, HashNeighbourhoods{graph, hashes.data()});
  fold_rows(backend, graph, FindFirstTwins{graph, hashes.data(), firsts.data(), is_first.data()});
  Reduction merged = keep_flagged(backend, graph, is_first.data());
  each(backend, graph.size,
       JoinTwins{graph, firsts.data(), merged.images.data(), merged.graph.weights.data()});
  return merged;
}

std::optional<Reduction> without_dense_rows(Backend& backend, const GraphView& graph) {
  const std::optional<int> dense_degree = least_dense_degree(backend, graph);
  if (!dense_degree) return std::nullopt;
  const Buffer<Index> is_sparse(backend, Index{graph.size} + 1);
  each(backend, graph.size, FlagSparseRows{graph, *dense_degree, is_sparse.data()});
  return keep_flagged(backend, graph, is_sparse.data());
}

}  // namespace resolvent::detail::dissection
