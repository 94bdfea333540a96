// George's nested dissection. A separator is eliminated after the parts that it leaves, each of which is
// ordered in the same way. What is done with a part depends on that part alone, so the threads do not change
// the order.

#include <bit>

#include "ordering/graph.hpp"
#include "ordering/orderings.hpp"
#include "ordering/refusals.hpp"
#include "ordering/separator.hpp"

namespace resolvent::detail::host {
namespace {

constexpr LocalIndex largest_leaf = 128;

/// The graph in which unknowns with the same neighbours, such as those of a node, are one vertex.
struct CompressedGraph {
  CompressedGraph(PatternView pattern, const FactorWatch& watch) : vertices(pattern.rows(), dense) {
    std::vector<std::uint64_t> sums(pattern.rows());
    for_each_entry(pattern, [&](LocalIndex row, LocalIndex column, Index) { sums[row] += column; });
    Order leaders;
    for (LocalIndex row = 0; row < pattern.rows(); ++row) {
      watch.check_at(row);
      const auto own = columns_of(pattern, row);
      if (vertices[row] != dense || own.size() * own.size() > 100 * vertices.size()) continue;
      graph.weights.push_back(0);
      for (const LocalIndex other : own) {
        if (other < row || sums[other] != sums[row] ||
            (other > row && !std::ranges::equal(own, columns_of(pattern, other))))
          continue;
        vertices[other] = graph.size() - 1;
        ++graph.weights.back();
      }
      leaders.push_back(row);
    }
    for (const LocalIndex row : leaders) {
      for (const LocalIndex other : columns_of(pattern, row)) {
        if (other != row && vertices[other] != dense && leaders[vertices[other]] == other)
          graph.neighbours.push_back(vertices[other]);
      }
      graph.offsets.push_back(std::ssize(graph.neighbours));
    }
  }

  /// Such a row would be in every separator, so it is left out, and comes last.
  static constexpr LocalIndex dense = -1;
  std::vector<LocalIndex> vertices;  ///< Of each unknown.
  WeightedGraph graph;
};

/// Exact minimum degree on a small part, with a row of bits for each vertex. A degree also counts the
/// neighbours in the separators around the part (Pellegrini, Roman and Amestoy, 2000).
class LeafOrdering {
 public:
  explicit LeafOrdering(const WeightedGraph& whole) : whole_(whole) {}

  /// Reorders the vertices.
  void order(std::span<LocalIndex> leaf) {
    if (leaf.size() < 2) return;
    list_neighbours(leaf);
    const Index size = std::ssize(leaf);
    for (LocalIndex& next : leaf) {
      const Index pivot = std::ranges::min(keys_) % largest_leaf;
      next = members_[pivot];
      keys_[pivot] = std::numeric_limits<Index>::max();
      row(pivot)[pivot / 64] &= ~bit(pivot);
      for (Index word = 0; word * 64 < size; ++word) {
        for (std::uint64_t bits = row(pivot)[word]; bits != 0; bits &= bits - 1) {
          const Index other = word * 64 + std::countr_zero(bits);
          if (other >= size) break;
          row(other)[pivot / 64] &= ~bit(pivot);
          join(other, pivot);
        }
      }
    }
  }

 private:
  static std::uint64_t bit(Index place) { return std::uint64_t{1} << place % 64; }
  std::uint64_t* row(Index vertex) { return rows_.data() + vertex * words_; }

  /// The baseline has no instruction for this, and std::popcount would be a call.
  static Index ones(std::uint64_t bits) {
    bits -= bits >> 1 & 0x5555555555555555;
    bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
    return static_cast<Index>(((bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0F) * 0x0101010101010101 >> 56);
  }

  /// The vertex gains the other's neighbours.
  void join(Index vertex, Index other) {
    std::uint64_t* own = row(vertex);
    const std::uint64_t* gained = row(other);
    Index degree = 0;
    for (Index word = 0, words = words_; word < words; ++word) degree += ones(own[word] |= gained[word]);
    keys_[vertex] = degree * largest_leaf + vertex;
  }

  void list_neighbours(std::span<const LocalIndex> leaf) {
    places_.resize(whole_.size(), -1);
    members_.clear();
    const auto include = [&](LocalIndex vertex) {
      if (places_[vertex] >= 0) return;
      places_[vertex] = static_cast<LocalIndex>(members_.size());
      members_.push_back(vertex);
    };
    std::ranges::for_each(leaf, include);
    for (const LocalIndex vertex : leaf) std::ranges::for_each(whole_.around(vertex), include);
    words_ = ceil_div(std::ssize(members_), 64);
    rows_.assign(leaf.size() * words_, 0);
    keys_.resize(leaf.size());
    for (Index own = 0; own < std::ssize(leaf); ++own) {
      row(own)[own / 64] |= bit(own);
      for (const LocalIndex other : whole_.around(leaf[own]))
        row(own)[places_[other] / 64] |= bit(places_[other]);
      join(own, own);
    }
    for (const LocalIndex vertex : members_) places_[vertex] = -1;
  }

  const WeightedGraph& whole_;
  std::vector<LocalIndex> places_;   // Among the members, for each vertex of the whole graph.
  std::vector<LocalIndex> members_;  // The leaf's vertices, and then their neighbours.
  Index words_ = 0;
  std::vector<std::uint64_t> rows_;
  std::vector<Index> keys_;  // The degree, and then the place.
};

/// A connected part of the graph, and the stretch of the order that lists its vertices.
struct Part {
  WeightedGraph graph;
  std::span<LocalIndex> vertices;
};

/// Lists a part's vertices anew: each connected piece breadth first, which keeps neighbours close in memory,
/// and then the separator. It orders the small pieces, and returns the others.
RV_HOT std::vector<Part> split(const Part& part, const Sides& sides, LeafOrdering& leaves,
                               const FactorWatch& watch) {
  const WeightedGraph& graph = part.graph;
  const Order names(part.vertices.begin(), part.vertices.end());
  std::vector<LocalIndex> places(graph.size(), -1);  // Within its piece.
  std::vector<Part> pieces;
  Order members;
  auto next = part.vertices.begin();
  for (LocalIndex seed = 0; seed < graph.size(); ++seed) {
    watch.check_at(seed);
    if (sides[seed] == in_separator || places[seed] >= 0) continue;
    members.assign(1, seed);
    places[seed] = 0;
    Index edges = 0;
    for (std::size_t k = 0; k < members.size(); ++k) {
      watch.check_at(static_cast<Index>(k));
      edges += std::ssize(graph.around(members[k]));
      for (const LocalIndex other : graph.around(members[k])) {
        if (sides[other] == in_separator || places[other] >= 0) continue;
        places[other] = static_cast<LocalIndex>(members.size());
        members.push_back(other);
      }
    }
    const std::span vertices(next, members.size());
    next = std::ranges::transform(members, next, [&](LocalIndex member) { return names[member]; }).out;
    if (members.size() <= largest_leaf) {
      leaves.order(vertices);
      continue;
    }
    WeightedGraph& piece = pieces.emplace_back(Part{{}, vertices}).graph;
    piece.neighbours.reserve(edges);
    for (const LocalIndex member : members) {
      watch.check_at(piece.size());
      for (const LocalIndex other : graph.around(member)) {
        if (places[other] >= 0) piece.neighbours.push_back(places[other]);
      }
      piece.offsets.push_back(std::ssize(piece.neighbours));
      piece.weights.push_back(graph.weights[member]);
    }
  }
  for (LocalIndex vertex = 0; vertex < graph.size(); ++vertex) {
    if (sides[vertex] == in_separator) *next++ = names[vertex];
  }
  return pieces;
}

/// A part that has no separator keeps its order.
std::vector<Part> dissect_once(const Part& part, LeafOrdering& leaves, const FactorWatch& watch) {
  const Sides sides = find_separator(part.graph, watch);
  return std::ranges::count(sides, in_separator) > 0 ? split(part, sides, leaves, watch)
                                                     : std::vector<Part>();
}

void dissect_whole(Part part, LeafOrdering& leaves, const FactorWatch& watch) {
  std::vector<Part> stack;
  for (stack.push_back(std::move(part)); !stack.empty();) {
    std::vector<Part> pieces = dissect_once(stack.back(), leaves, watch);
    stack.pop_back();
    std::ranges::move(pieces, std::back_inserter(stack));
  }
}

/// The threads split the parts a level at a time, until each is small enough to be one thread's task.
Order dissect(const WeightedGraph& graph, Threads threads, const FactorWatch& watch) {
  Order order = natural_order(graph.size());
  std::vector<LeafOrdering> leaves(threads.count(), LeafOrdering(graph));
  const LocalIndex one_task = graph.size() / (8 * threads.count());
  for (std::vector<Part> parts = split({graph, order}, Sides(graph.size()), leaves.front(), watch);
       !parts.empty();) {
    std::ranges::sort(parts, std::greater(), [](const Part& part) { return part.graph.size(); });
    std::vector<std::vector<Part>> pieces(parts.size());
    watch.share(threads, std::ssize(parts), [&](Index task, int thread) {
      if (parts[task].graph.size() <= one_task)
        return dissect_whole(std::move(parts[task]), leaves[thread], watch);
      pieces[task] = dissect_once(parts[task], leaves[thread], watch);
    });
    parts.clear();
    for (std::vector<Part>& own : pieces) std::ranges::move(own, std::back_inserter(parts));
  }
  return order;
}

}  // namespace

Order nested_dissection(PatternView graph, Threads threads, const FactorWatch& watch) {
  return within_memory("nested dissection", graph, [&] {
    const CompressedGraph compressed(graph, watch);
    std::vector<LocalIndex> next_steps(compressed.graph.size());
    LocalIndex step = 0;
    for (const LocalIndex vertex : dissect(compressed.graph, threads, watch))
      next_steps[vertex] = std::exchange(step, step + compressed.graph.weights[vertex]);
    Order order(graph.rows());
    for (LocalIndex row = 0; row < graph.rows(); ++row) {
      const LocalIndex vertex = compressed.vertices[row];
      order[vertex == CompressedGraph::dense ? step++ : next_steps[vertex]++] = row;
    }
    return order;
  });
}

}  // namespace resolvent::detail::host
