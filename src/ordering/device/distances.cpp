#include "ordering/device/distances.hpp"

#include "core/algorithms.hpp"

namespace resolvent::detail::dissection {
namespace {

/// Each step is a launch, so a search through a very long part is cut short.
void search(Backend& backend, const Searches& searches, int trials) {
  constexpr int most_steps = 1024;
  constexpr int steps_for_a_wait = 16;
  const auto last_front = zeros<Index>(backend, 1);
  for (Distance front = 1; front <= most_steps; ++front) {
    each(backend, searches.graph.size, AdvanceSearches{searches, front, last_front.data()}, trials);
    if (front % steps_for_a_wait == 0 && read_back(backend, last_front.data()) < front) return;
  }
}

}  // namespace

Buffer<Level> find_distances(Backend& backend, const GraphView& graph, const PartsView& parts, int trials,
                             std::uint32_t seed) {
  const Timed t(backend, "distances");
  const Index tasks = Index{trials} * parts.count;
  const Buffer<Distance> distances(backend, Index{trials} * graph.size);
  const Buffer<int> greatest(backend, tasks);
  const auto farthest = zeros<LocalIndex>(backend, tasks);
  const Searches searches{graph, parts, distances.data(), greatest.data()};
  each(backend, graph.size, StartSearches{searches, nullptr, scrambled(seed)}, trials);
  search(backend, searches, trials);
  each(backend, graph.size, FindFarthest{searches, farthest.data()}, trials);
  each(backend, graph.size, StartSearches{searches, farthest.data(), 0}, trials);
  search(backend, searches, trials);
  Buffer<Level> levels(backend, distances.size());
  each(backend, graph.size, RoundDistances{searches, levels.data()}, trials);
  return levels;
}

}  // namespace resolvent::detail::dissection
