#pragma once

// Multiple minimum degree (Liu, ACM TOMS 11(2), 1985), for a graph with no small separator. Its factors are
// nearly dense, so a row of bits for each vertex takes about as much memory as they will. A round eliminates
// an independent set of vertices whose degrees are near the least.

#include "operator/factor_watch.hpp"
#include "ordering/dissection/leaves.hpp"

namespace resolvent::detail::dissection {

/// The bits of so many vertices take 8 GiB.
inline constexpr LocalIndex most_rows_of_bits = 1 << 18;

/// The step at which each vertex is eliminated. The graph has no loops. Blocks.
Buffer<LocalIndex> order_by_degrees(Backend& backend, const GraphView& graph, const FactorWatch& watch);

/// The graph of the vertices that are left, with its fill. Each vertex counts as its own neighbour.
struct FilledGraph {
  using Word = std::uint32_t;
  static constexpr int word_bits = 32;
  static constexpr int never = std::numeric_limits<int>::max();

  LocalIndex size;
  int words;  ///< In a row.
  Word* rows;
  int* degrees;
  /// When each vertex goes. Round r has the turn 2r for those that cause no fill, and 2r + 1 for its pivots.
  int* turns;

  RV_KERNEL Word* row(Index vertex) const { return rows + vertex * words; }
  RV_KERNEL static Word bit(LocalIndex vertex) { return Word{1} << vertex % word_bits; }
  /// The first vertex among some bits of a word.
  RV_KERNEL static LocalIndex first_of(int word, Word bits) {
    return word * word_bits + count_ones(~bits & (bits - 1));
  }
};

struct SetRowBits {
  GraphView graph;
  FilledGraph filled;

  RV_KERNEL void operator()(LocalIndex vertex) const {
    FilledGraph::Word* row = filled.row(vertex);
    row[vertex / FilledGraph::word_bits] = FilledGraph::bit(vertex);
    for (Index edge = graph.offsets[vertex]; edge < graph.offsets[vertex + 1]; ++edge)
      row[graph.neighbours[edge] / FilledGraph::word_bits] |= FilledGraph::bit(graph.neighbours[edge]);
    filled.degrees[vertex] = graph.degree(vertex) + 1;
    filled.turns[vertex] = FilledGraph::never;
  }
};

struct VerticesLeft {
  int count = 0;
  int least_degree = FilledGraph::never;

  RV_KERNEL VerticesLeft& operator+=(const VerticesLeft& other) {
    count += other.count;
    least_degree = std::min(least_degree, other.least_degree);
    return *this;
  }
};

struct SurveyVerticesLeft {
  using Sum = VerticesLeft;
  FilledGraph filled;

  RV_KERNEL void operator()(Index vertex, Sum& left) const {
    if (filled.turns[vertex] == FilledGraph::never) left += {1, filled.degrees[vertex]};
  }
};

/// A vertex of low degree is a pivot if it comes before all its neighbours, but for those that cause no fill.
struct ChoosePivots {
  FilledGraph filled;
  int highest_degree;
  int round;
  bool* is_pivot;

  RV_KERNEL std::uint64_t rank(LocalIndex vertex) const {
    return static_cast<std::uint64_t>(filled.degrees[vertex]) << 32 | scrambled(vertex ^ scrambled(round));
  }

  template <class Warp>
  RV_KERNEL void operator()(Warp warp, Index item) const {
    const auto vertex = static_cast<LocalIndex>(item);
    bool is_first = filled.turns[vertex] == FilledGraph::never && filled.degrees[vertex] <= highest_degree;
    const std::uint64_t own = rank(vertex);
    for (int first = 0; is_first && first < filled.words; first += warp_size) {
      is_first = 0 == warp.ballot([&](int lane) {
        for (FilledGraph::Word bits = filled.row(vertex)[first + lane]; bits != 0; bits &= bits - 1) {
          const LocalIndex other = FilledGraph::first_of(first + lane, bits);
          if (rank(other) < own && filled.turns[other] == FilledGraph::never) return true;
        }
        return false;
      });
    }
    warp.each([&](int lane) {
      if (lane == 0) is_pivot[vertex] = is_first;
    });
  }
};

/// Gives the pivots of a word their turn, and sets the bits of all the vertices that go in this round.
struct MarkLeaving {
  FilledGraph filled;
  const bool* is_pivot;
  int round;
  FilledGraph::Word* leaving;

  RV_KERNEL void operator()(LocalIndex word) const {
    FilledGraph::Word bits = 0;
    const LocalIndex end = std::min((word + 1) * FilledGraph::word_bits, filled.size);
    for (LocalIndex vertex = word * FilledGraph::word_bits; vertex < end; ++vertex) {
      if (is_pivot[vertex]) filled.turns[vertex] = 2 * round + 1;
      if (filled.turns[vertex] / 2 == round) bits |= FilledGraph::bit(vertex);
    }
    leaving[word] = bits;
  }
};

/// A vertex gains the neighbours of the pivots beside it. If it has no others it goes in the next round. Each
/// lane keeps to its own words of the row.
struct JoinNeighbourhoods {
  using Word = FilledGraph::Word;
  FilledGraph filled;
  const bool* is_pivot;
  const Word* leaving;
  int round;

  template <class Warp>
  RV_KERNEL void operator()(Warp warp, Index vertex) const {
    if (filled.turns[vertex] != FilledGraph::never) return;
    Word* row = filled.row(vertex);
    const auto for_own_words = [words = filled.words](int lane, auto visit) {
      for (int word = lane; word < words; word += warp_size) visit(word);
    };
    bool has_changed = false;
    int largest_clique = 0;
    for (int first = 0; first < filled.words; first += warp_size) {
      auto found = warp.template per_lane<Word>();
      LaneMask lanes = warp.ballot(
          [&](int lane) { return (found[lane] = row[first + lane] & leaving[first + lane]) != 0; });
      has_changed |= lanes != 0;
      for (; lanes != 0; lanes &= lanes - 1) {
        for (Word bits = warp.broadcast(found, first_lane(lanes)); bits != 0; bits &= bits - 1) {
          const LocalIndex other = FilledGraph::first_of(first + first_lane(lanes), bits);
          if (!is_pivot[other]) continue;
          largest_clique = std::max(largest_clique, filled.degrees[other] - 1);
          const Word* gained = filled.row(other);
          warp.each([&](int lane) { for_own_words(lane, [&](int word) { row[word] |= gained[word]; }); });
        }
      }
    }
    if (!has_changed) return;
    const int degree = warp.sum([&](int lane) {
      int count = 0;
      for_own_words(lane, [&](int word) { count += count_ones(row[word] &= ~leaving[word]); });
      return count;
    });
    warp.each([&](int lane) {
      if (lane != 0) return;
      filled.degrees[vertex] = degree;
      if (degree <= largest_clique) filled.turns[vertex] = 2 * round + 2;
    });
  }
};

/// The vertices that are left come last, by their degrees.
struct KeyByTurn {
  FilledGraph filled;
  int last_turn;
  Index* keys;
  Index* vertices;

  RV_KERNEL void operator()(LocalIndex vertex) const {
    const int turn = filled.turns[vertex];
    keys[vertex] = turn != FilledGraph::never ? turn : last_turn + filled.degrees[vertex];
    vertices[vertex] = vertex;
  }
};

}  // namespace resolvent::detail::dissection
