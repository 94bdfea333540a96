#include "ordering/dissection/separator/on_threads.hpp"

#include "ordering/graph.hpp"
#include "ordering/separator.hpp"

namespace resolvent::detail::dissection {
namespace {

/// Numbers a part breadth first, which keeps neighbours close in memory. `members` gets its vertices.
host::WeightedGraph copy_of_part(const GraphView& graph, LocalIndex first, LocalIndex size,
                                 host::Order& members, const FactorWatch& watch) {
  host::WeightedGraph part{std::vector<Index>(size + 1),
                           std::vector<LocalIndex>(graph.offsets[first + size] - graph.offsets[first]),
                           std::vector<LocalIndex>(size),
                           {}};
  std::vector<LocalIndex> places(size, no_vertex);
  members.assign(size, first);
  places[0] = 0;
  Index edges = 0;
  for (LocalIndex own = 0, reached = 1; own < size; ++own) {
    watch.check_at(own);
    const LocalIndex vertex = members[own];
    for (Index edge = graph.offsets[vertex], end = graph.offsets[vertex + 1]; edge < end; ++edge) {
      LocalIndex& place = places[graph.neighbours[edge] - first];
      if (place == no_vertex) members[place = reached++] = graph.neighbours[edge];
      part.neighbours[edges++] = place;
    }
    part.offsets[own + 1] = edges;
    part.weights[own] = graph.weight(vertex);
  }
  return part;
}

}  // namespace

Buffer<bool> separate_on_threads(Backend& cpu, const GraphView& graph, const PartsView& parts,
                                 const FactorWatch& watch) {
  Buffer<bool> in_separator(cpu, graph.size);
  host::Order largest_first = host::natural_order(parts.count);
  std::ranges::sort(largest_first, std::greater(), [&](LocalIndex part) { return parts.size(part); });
  watch.share(Threads(cpu), parts.count, [&](Index task, int) {
    const LocalIndex part = largest_first[task];
    host::Order members;
    const host::Sides sides = host::find_separator(
        copy_of_part(graph, parts.starts[part], parts.size(part), members, watch), watch);
    const bool has_none = std::ranges::count(sides, host::in_separator) == 0;
    for (std::size_t own = 0; own < members.size(); ++own)
      in_separator.data()[members[own]] = has_none || sides[own] == host::in_separator;
  });
  return in_separator;
}

}  // namespace resolvent::detail::dissection
