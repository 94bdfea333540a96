// The multilevel method: contract the graph, separate the coarsest, and refine the separator on each level on
// the way back (Hendrickson and Rothberg, SIAM J. Sci. Comput. 20(2), 1998; Karypis and Kumar, 20(1), 1998).

#include "ordering/separator.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>
#include <utility>

#include "core/disjoint_sets.hpp"

namespace resolvent::detail::host {
namespace {

constexpr LocalIndex unmatched = -1;
constexpr double heaviest_side = 0.62;  // Of the whole graph.

/// Each vertex's partner, which may be itself. It takes the free neighbour with the heaviest edge for its
/// weight.
std::vector<LocalIndex> match_heavy_edges(const WeightedGraph& graph, Index weight_limit, std::uint32_t seed,
                                          const FactorWatch& watch) {
  constexpr LocalIndex window =
      64;  // Vertices take their turns at random within it, which keeps to the cache.
  std::vector<LocalIndex> partners(graph.size(), unmatched);
  for (LocalIndex first = 0; first < graph.size(); first += std::min(window, graph.size() - first)) {
    watch.check_at(first / window);
    const std::uint32_t shuffle = scrambled(first + seed);
    for (std::uint32_t turn = 0; turn < window; ++turn) {
      const Index vertex = first + Index{(turn * (shuffle | 1) + (shuffle >> 8)) % window};
      if (vertex >= graph.size() || partners[vertex] != unmatched) continue;
      auto best = static_cast<LocalIndex>(vertex);
      float best_rating = 0;
      const Index room = weight_limit - graph.weights[vertex];
      for (Index k = graph.offsets[vertex]; k < graph.offsets[vertex + 1]; ++k) {
        const LocalIndex other = graph.neighbours[k];
        const float edge = graph.edge_weights.empty() ? 1 : graph.edge_weights[k];
        const bool is_free = (partners[other] == unmatched) & (graph.weights[other] <= room);
        const float rating =
            static_cast<float>(is_free) * edge * edge / static_cast<float>(graph.weights[other]);
        best = rating > best_rating ? other : best;
        best_rating = std::max(rating, best_rating);
      }
      partners[vertex] = best;
      partners[best] = static_cast<LocalIndex>(vertex);
    }
  }
  return partners;
}

struct Contraction {
  WeightedGraph graph;
  std::vector<LocalIndex> coarse_vertices;  ///< Of the finer graph's.
};

Contraction contract(const WeightedGraph& fine, const std::vector<LocalIndex>& partners,
                     const FactorWatch& watch) {
  Contraction result{{}, std::vector<LocalIndex>(fine.size())};
  LocalIndex size = 0;
  for (LocalIndex vertex = 0; vertex < fine.size(); ++vertex)
    result.coarse_vertices[vertex] =
        partners[vertex] < vertex ? result.coarse_vertices[partners[vertex]] : size++;

  WeightedGraph& coarse = result.graph;
  coarse.offsets.resize(size + 1);
  coarse.weights.resize(size);
  coarse.neighbours.resize(fine.neighbours.size() + 1);
  coarse.edge_weights.resize(fine.neighbours.size() + 1);
  const auto spare = std::ssize(fine.neighbours);  // The place of the edges that become loops.
  std::vector<Index> places(size, -1);
  Index end = 0;
  for (LocalIndex vertex = 0; vertex < fine.size(); ++vertex) {
    watch.check_at(vertex);
    if (partners[vertex] < vertex) continue;
    const LocalIndex own = result.coarse_vertices[vertex];
    const Index begin = end;
    places[own] = spare;
    for (LocalIndex member = vertex;; member = partners[vertex]) {
      coarse.weights[own] += fine.weights[member];
      // Whether an edge is new is a toss-up, so this loop has no branch.
      for (Index k = fine.offsets[member], last = fine.offsets[member + 1]; k < last; ++k) {
        const LocalIndex other = result.coarse_vertices[fine.neighbours[k]];
        const Index is_new = places[other] < begin ? 1 : 0;
        const Index place = places[other] += is_new * (end - places[other]);
        end += is_new;
        coarse.neighbours[place] = other;
        coarse.edge_weights[place] += fine.edge_weights.empty() ? 1 : fine.edge_weights[k];
      }
      if (member == partners[vertex]) break;
    }
    places[own] = -1;
    coarse.offsets[own + 1] = end;
  }
  coarse.neighbours.resize(end);
  coarse.edge_weights.resize(end);
  return result;
}

struct Separation {
  Sides sides;
  std::vector<LocalIndex> separator;
  std::array<Index, 3> weights{};

  void move(const WeightedGraph& graph, LocalIndex vertex, std::uint8_t side) {
    weights[sides[vertex]] -= graph.weights[vertex];
    weights[side] += graph.weights[vertex];
    sides[vertex] = side;
  }

  /// The separator's weight, raised a little where the sides differ.
  double cost() const {
    const auto difference =
        static_cast<double>(weights[0] - weights[1]) / static_cast<double>(weights[0] + weights[1] + 1);
    return static_cast<double>(weights[in_separator]) * (1 + difference * difference);
  }
};

/// Fiduccia and Mattheyses' method for a separator. A pass moves vertices to one side, which pulls their
/// neighbours on the other side into the separator. It goes on through losses, and then returns to the best
/// that it has seen.
class Refiner {
 public:
  explicit Refiner(const WeightedGraph& finest)
      : side_limit_(heaviest_side * std::accumulate(finest.weights.begin(), finest.weights.end(), 0.0)),
        gains_(finest.size()) {}

  void refine(const WeightedGraph& graph, Separation& separation) {
    constexpr int most_passes = 20;
    std::uint8_t side = separation.weights[0] < separation.weights[1] ? 0 : 1;
    for (int pass = 0, fruitless = 0; pass < most_passes && fruitless < 2; ++pass, side ^= 1)
      fruitless = improves(graph, separation, side) ? 0 : fruitless + 1;
  }

 private:
  /// The greatest gain comes first, and then the latest. Gains only rise in a pass, so a stale offer comes
  /// too late.
  void offer(LocalIndex vertex) {
    heap_.push_back(Index{gains_[vertex]} * (Index{1} << 32) + std::ssize(offered_));
    offered_.push_back(vertex);
    std::ranges::push_heap(heap_);
  }

  /// `touch(neighbour)` is called for each neighbour in the separator.
  template <class Touch>
  void rate(const WeightedGraph& graph, const Sides& sides, LocalIndex vertex, std::uint8_t from,
            Touch touch) {
    LocalIndex gain = graph.weights[vertex];
    for (const LocalIndex other : graph.around(vertex)) {
      gain -= (sides[other] == from ? 1 : 0) * graph.weights[other];
      if (sides[other] == in_separator) touch(other);
    }
    gains_[vertex] = gain;
    offer(vertex);
  }

  void move(const WeightedGraph& graph, Separation& separation, LocalIndex vertex, std::uint8_t to) {
    const std::uint8_t from = to ^ 1;
    separation.move(graph, vertex, to);
    moves_.push_back(vertex);
    for (const LocalIndex pulled : graph.around(vertex)) {
      if (separation.sides[pulled] != from) continue;
      separation.move(graph, pulled, in_separator);
      moves_.push_back(pulled);
      rate(graph, separation.sides, pulled, from, [&](LocalIndex other) {
        gains_[other] += graph.weights[pulled];
        offer(other);
      });
    }
  }

  bool improves(const WeightedGraph& graph, Separation& separation, std::uint8_t to) {
    const std::uint8_t from = to ^ 1;
    std::vector<LocalIndex>& separator = separation.separator;
    heap_.clear();
    offered_.clear();
    moves_.clear();
    for (const LocalIndex vertex : separator) rate(graph, separation.sides, vertex, from, [](LocalIndex) {});

    const Index patience = std::min<Index>(std::ssize(separator), 300);
    double best = separation.cost();
    std::size_t kept = 0;
    for (Index losses = 0; !heap_.empty() && (losses < patience ||
                                              (losses < 3 * patience && separation.cost() < 1.1 * best));) {
      std::ranges::pop_heap(heap_);
      const LocalIndex vertex = offered_[heap_.back() & UINT32_MAX];
      heap_.pop_back();
      if (separation.sides[vertex] != in_separator) continue;
      if (static_cast<double>(separation.weights[to] + graph.weights[vertex]) > side_limit_) break;
      move(graph, separation, vertex, to);
      ++losses;
      if (separation.cost() >= best) continue;
      best = separation.cost();
      kept = moves_.size();
      losses = 0;
    }
    for (; moves_.size() > kept; moves_.pop_back())
      separation.move(graph, moves_.back(), separation.sides[moves_.back()] == to ? in_separator : from);
    separator.insert(separator.end(), moves_.begin(), moves_.end());
    std::erase_if(separator, [&](LocalIndex vertex) { return separation.sides[vertex] != in_separator; });
    return kept > 0;
  }

  double side_limit_;
  std::vector<LocalIndex> gains_;
  std::vector<Index> heap_;
  std::vector<LocalIndex> offered_;
  std::vector<LocalIndex> moves_;  // Out of the separator, and into it.
};

/// Side 0 grows breadth first, until it is as heavy as what it has not reached.
Separation grown_from(const WeightedGraph& graph, LocalIndex seed) {
  Separation grown{Sides(graph.size(), 1),
                   {seed},
                   {0, std::accumulate(graph.weights.begin(), graph.weights.end(), Index{0}), 0}};
  grown.move(graph, seed, in_separator);
  Index next = 0;
  for (; grown.weights[0] < grown.weights[1] && next < std::ssize(grown.separator); ++next) {
    const LocalIndex vertex = grown.separator[next];
    grown.move(graph, vertex, 0);
    for (const LocalIndex other : graph.around(vertex)) {
      if (grown.sides[other] != 1) continue;
      grown.move(graph, other, in_separator);
      grown.separator.push_back(other);
    }
  }
  grown.separator.erase(grown.separator.begin(), grown.separator.begin() + next);
  return grown;
}

Separation projected(const Separation& coarse, const std::vector<LocalIndex>& coarse_vertices) {
  Separation fine{Sides(coarse_vertices.size()), {}, coarse.weights};
  for (LocalIndex vertex = 0; vertex < std::ssize(coarse_vertices); ++vertex) {
    fine.sides[vertex] = coarse.sides[coarse_vertices[vertex]];
    if (fine.sides[vertex] == in_separator) fine.separator.push_back(vertex);
  }
  return fine;
}

template <class Attempt>
Separation best_of(int attempts, const Attempt& attempt) {
  Separation best = attempt(0);
  for (int number = 1; number < attempts; ++number) {
    Separation other = attempt(number);
    if (other.cost() < best.cost()) best = std::move(other);
  }
  return best;
}

/// Contracts the graph to about that size, has `separate` find a separator there, and brings it back.
template <class Separate>
Separation through_levels(const WeightedGraph& graph, LocalIndex coarsest, int seed, Refiner& refiner,
                          const FactorWatch& watch, const Separate& separate) {
  const Index weight_limit =
      3 * std::accumulate(graph.weights.begin(), graph.weights.end(), Index{0}) / (2 * Index{coarsest}) + 1;
  std::vector<Contraction> levels;
  const auto last = [&]() -> const WeightedGraph& { return levels.empty() ? graph : levels.back().graph; };
  for (bool shrinks = true; shrinks && last().size() > coarsest;) {
    const double before = last().size();
    levels.push_back(contract(
        last(), match_heavy_edges(last(), weight_limit, scrambled(64 * seed + levels.size()), watch), watch));
    shrinks = last().size() < 0.85 * before;
  }
  Separation separation = separate(last());
  while (!levels.empty()) {
    separation = projected(separation, levels.back().coarse_vertices);
    levels.pop_back();
    watch.check();
    refiner.refine(last(), separation);
  }
  return separation;
}

Separation separate_once(const WeightedGraph& graph, int seed, Refiner& refiner, const FactorWatch& watch) {
  return through_levels(
      graph, std::clamp(graph.size() / 16, 30, 100), seed, refiner, watch,
      [&](const WeightedGraph& coarsest) {
        return best_of(2, [&](int number) {
          Separation grown =
              grown_from(coarsest, static_cast<LocalIndex>(scrambled(16 * seed + number) % coarsest.size()));
          refiner.refine(coarsest, grown);
          return grown;
        });
      });
}

}  // namespace

/// The coarse levels of a large graph cost little and decide much, so they are tried several times.
Sides find_separator(const WeightedGraph& graph, const FactorWatch& watch) {
  constexpr LocalIndex large = 5000;
  Refiner refiner(graph);
  if (graph.size() < large) return separate_once(graph, 0, refiner, watch).sides;
  return through_levels(graph, graph.size() / 24, 0, refiner, watch,
                        [&](const WeightedGraph& middle) {
                          return best_of(
                              3, [&](int seed) { return separate_once(middle, seed + 1, refiner, watch); });
                        })
      .sides;
}

}  // namespace resolvent::detail::host
