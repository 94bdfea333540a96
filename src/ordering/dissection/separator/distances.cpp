#include "ordering/dissection/separator/distances.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace resolvent::detail::dissection {
namespace {

/// The nearness of each item to its task's origin. `origins` is null for random ones.
Buffer<int> search(Backend& backend, const GraphView& graph, const PartsView& parts, int trials,
                   const LocalIndex* origins, std::uint32_t seed, const FactorWatch& watch) {
  // Each step is a launch, so a search through a very long part is cut short.
  constexpr int most_steps = 1024;
  constexpr int steps_for_a_wait = 16;
  constexpr int teams_for_a_multiprocessor = 4;
  const Index items = Index{trials} * graph.size;
  auto nearness = zeros<int>(backend, items);
  const auto sizes = zeros<int>(backend, Index{most_steps + 1} * trials);
  Buffer<LocalIndex> front(backend, items);
  Buffer<LocalIndex> next(backend, items);
  each(backend, parts.count,
       StartSearches{graph.size,
                     parts,
                     origins,
                     scrambled(seed),
                     most_steps + 1,
                     nearness.data(),
                     {front.data(), sizes.data()}},
       trials);

  const Grid grid{backend.teams(weight_in_set_up(backend, graph.size), teams_for_a_multiprocessor), trials};
  std::vector<int> left(trials);
  for (int step = 1; step <= most_steps; ++step) {
    int* next_sizes = sizes.data() + step * trials;
    launch_teams(backend, grid,
                 AdvanceSearches{graph,
                                 most_steps + 1 - step,
                                 nearness.data(),
                                 {front.data(), next_sizes - trials},
                                 {next.data(), next_sizes}});
    std::swap(front, next);
    if (step % steps_for_a_wait != 0) continue;
    watch.check();
    backend.copy(left.data(), next_sizes, {.bytes = bytes_for(trials, sizeof(int))}, Direction::to_host);
    if (std::ranges::max(left) == 0) break;
  }
  return nearness;
}

}  // namespace

Buffer<Level> find_distances(Backend& backend, const GraphView& graph, const PartsView& parts, int trials,
                             std::uint32_t seed, const FactorWatch& watch) {
  const Buffer<int> from_random = search(backend, graph, parts, trials, nullptr, seed, watch);
  const Buffer<ValueRange> ranges = find_ranges(backend, parts, graph.size, from_random);
  const auto farthest = zeros<LocalIndex>(backend, ranges.size());
  each(backend, graph.size, FindFarthest{parts, from_random.data(), ranges.data(), farthest.data()}, trials);
  return round_to_levels(backend, parts, graph.size,
                         search(backend, graph, parts, trials, farthest.data(), seed, watch));
}

}  // namespace resolvent::detail::dissection
