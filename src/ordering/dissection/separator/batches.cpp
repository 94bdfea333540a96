#include <algorithm>
#include <vector>

#include "ordering/dissection/separator/separators.hpp"

namespace resolvent::detail::dissection {
namespace {

/// Consecutive parts.
struct Batch {
  LocalIndex first;
  LocalIndex end;
  Index edges;
  SeparatorPlan plan;
};

/// The largest comes first.
std::vector<Batch> list_batches(const GraphView& graph, const PartsView& parts, const SeparatorPlan& plan) {
  constexpr Index enough_edges = 1 << 16;
  std::vector<Batch> batches;
  for (LocalIndex part = 0; part < parts.count; ++part) {
    if (batches.empty() || batches.back().edges >= enough_edges) batches.push_back({part, part, 0, plan});
    ++batches.back().end;
    batches.back().edges += graph.offsets[parts.starts[part + 1]] - graph.offsets[parts.starts[part]];
  }
  std::ranges::stable_sort(batches, std::greater(), &Batch::edges);
  return batches;
}

/// Some numbers, counted from another origin.
template <class Number>
std::vector<Number> counted_from(Number origin, const Number* numbers, Index count) {
  std::vector<Number> own(numbers, numbers + count);
  for (Number& number : own) number -= origin;
  return own;
}

void separate_batch(Backend& cpu, const GraphView& graph, const PartsView& parts, Batch& batch, bool* flags,
                    const FactorWatch& watch) {
  const LocalIndex first = parts.starts[batch.first];
  const LocalIndex size = parts.starts[batch.end] - first;
  const LocalIndex count = batch.end - batch.first;
  const auto offsets = counted_from(graph.offsets[first], graph.offsets + first, size + 1);
  const auto neighbours = counted_from(first, graph.neighbours + graph.offsets[first], batch.edges);
  const auto starts = counted_from(first, parts.starts + batch.first, count + 1);
  const auto of_vertex = counted_from(batch.first, parts.of_vertex + first, size);
  const Buffer<bool> found =
      find_separators(cpu, {size, batch.edges, offsets.data(), neighbours.data(), graph.weights + first},
                      {count, starts.data(), of_vertex.data()}, batch.plan, watch);
  std::copy_n(found.data(), size, flags + first);
}

}  // namespace

Buffer<bool> find_separators_in_batches(Backend& cpu, const GraphView& graph, const PartsView& parts,
                                        SeparatorPlan& plan, const FactorWatch& watch) {
  constexpr Index edges_worth_sharing = 1 << 19;
  const Threads threads(cpu);
  std::vector<Batch> batches = list_batches(graph, parts, plan);
  Buffer<bool> flags(cpu, graph.size);
  // All the threads share a large batch that would keep the others waiting.
  auto rest = batches.begin();
  for (; rest != batches.end() && rest->edges >= edges_worth_sharing &&
         2 * rest->edges * threads.count() > 3 * graph.edges;
       ++rest)
    separate_batch(cpu, graph, parts, *rest, flags.data(), watch);
  watch.share(threads, batches.end() - rest, [&](Index task, int) {
    CpuBackend alone(1);
    separate_batch(alone, graph, parts, rest[task], flags.data(), watch);
  });
  plan = batches.front().plan;
  return flags;
}

}  // namespace resolvent::detail::dissection
