#pragma once

// Every kernel here reads only what a node's neighbours held before its launch. So no result depends on the
// order of the threads.

#include "multigrid/coarsening/aggregation.hpp"
#include "sparse/for_each_row.hpp"

namespace resolvent::detail {

/// The size, cut off so that sums of its square are finite.
template <class R>
RV_KERNEL float squarable(R size) {
  return static_cast<float>(size < R{0x1p50} ? size : R{0x1p50});
}

template <class V>
struct CoupleEntries {
  using Sum = NoResult;
  Csr<V> matrix;
  const RealOf<V>* scales;
  bool is_signed;
  float* couplings;

  RV_KERNEL static bool skips(Index /*row*/) { return false; }
  RV_KERNEL RealOf<V> load(Index /*row*/, Index k) const {
    const V value = matrix.values[k];
    return (is_signed && real(value) > 0 ? -modulus(value) : modulus(value)) * scales[matrix.columns[k]];
  }
  RV_KERNEL void add(Index row, Index k, RealOf<V> size, Sum& /*sum*/) const {
    const float ratio = squarable(std::abs(size) / scales[row]);
    couplings[k] = (size < 0 ? -ratio : ratio) * ratio;
  }
  RV_KERNEL static void finish(Index /*row*/, Sum /*sum*/) {}
};

/// It runs over the graph of a matrix's dense blocks.
template <class V>
struct CoupleBlocks {
  static constexpr int entries_per_lane = 2;
  using Sum = NoResult;
  Pattern graph;
  int block;
  const V* values;
  const RealOf<V>* scales;
  float* couplings;

  RV_KERNEL static bool skips(Index /*node*/) { return false; }
  RV_KERNEL float load(Index node, Index k) const {
    const BlockPlace place = BlockPlace::of(graph, {block, block}, node, k);
    const RealOf<V>* of_columns = scales + Index{graph.columns[k]} * block;
    float coupling = 0;
    for (int i = 0; i < block; ++i) {
      const RealOf<V> over_scale = 1 / scales[node * block + i];
      for (int j = 0; j < block; ++j) {
        const float ratio = squarable(modulus(values[place(i, j)]) * of_columns[j] * over_scale);
        coupling += ratio * ratio;
      }
    }
    return coupling;
  }
  RV_KERNEL void add(Index /*node*/, Index k, float coupling, Sum& /*sum*/) const { couplings[k] = coupling; }
  RV_KERNEL static void finish(Index /*node*/, Sum /*sum*/) {}
};

struct MarkDenseNodes {
  Pattern pattern;
  int block;
  Index longest_sparse;
  const int* column_lengths;

  RV_KERNEL float operator()(Index row) const {
    const Index first = row - static_cast<int>(row) % block;
    for (Index own = first; own < first + block; ++own) {
      if (pattern.length(own) > longest_sparse || column_lengths[own] > longest_sparse) return 1;
    }
    return 0;
  }
};

/// Aggregation passes over a coupling of this size, and the prolongator's filter keeps it.
inline constexpr float to_a_dense_node = std::numeric_limits<float>::infinity();

/// A dense node's own couplings become negative, and so weak. Those to a multiplier are weak already.
struct DetachDenseNodes {
  using Sum = NoResult;
  const LocalIndex* columns;
  const float* is_dense;
  Index step;  ///< Between the marks of the pattern's rows.
  float* couplings;

  RV_KERNEL static bool skips(Index /*row*/) { return false; }
  RV_KERNEL float load(Index row, Index k) const {
    if (is_dense[row * step] != 0) return -std::abs(couplings[k]);
    constexpr float faint = 0x1p-24;
    return is_dense[columns[k] * step] != 0 && std::abs(couplings[k]) > faint ? float{to_a_dense_node}
                                                                              : couplings[k];
  }
  RV_KERNEL void add(Index /*row*/, Index k, float coupling, Sum& /*sum*/) const { couplings[k] = coupling; }
  RV_KERNEL static void finish(Index /*row*/, Sum /*sum*/) {}
};

/// Writes the two factors of NodeSums.
struct ListNodes {
  Pattern pattern;
  int block;
  Index* node_offsets;
  Index* offsets;
  LocalIndex* nodes;
  float* ones;

  RV_KERNEL void operator()(Index row) const {
    offsets[row] = row;
    if (row % block == 0 && row <= pattern.rows) node_offsets[row / block] = pattern.offsets[row];
    if (row == pattern.cols) return;
    nodes[row] = static_cast<LocalIndex>(row / block);
    ones[row] = 1;
  }
};

struct Edge {
  LocalIndex to = 0;
  float coupling = 0;
};

inline constexpr float left_to_the_smoother = std::numeric_limits<float>::infinity();

struct FindLargestCoupling {
  static constexpr int entries_per_lane = 8;

  struct Sum {
    Highest<float> largest;
    float others = 0;
    float own = 0;

    RV_KERNEL Sum& operator+=(const Sum& other) {
      largest += other.largest;
      others += other.others;
      own += other.own;
      return *this;
    }
  };

  Csr<float> graph;
  float* largest;

  RV_KERNEL static bool skips(Index /*node*/) { return false; }
  RV_KERNEL Edge load(Index /*node*/, Index k) const { return {graph.columns[k], graph.values[k]}; }
  RV_KERNEL static void add(Index node, Index /*k*/, Edge edge, Sum& sum) {
    if (edge.coupling == to_a_dense_node) return;
    const float size = std::sqrt(std::abs(edge.coupling));
    sum += edge.to == node ? Sum{.own = size} : Sum{.largest = {edge.coupling}, .others = size};
  }
  RV_KERNEL void finish(Index node, const Sum& sum) const {
    constexpr float dominance = 5;
    largest[node] = dominance * sum.others <= sum.own ? float{left_to_the_smoother} : sum.largest.value;
  }
};

/// A node's state in the search for roots. Between these two lie the priorities of the undecided.
using Standing = std::uint32_t;
inline constexpr Standing not_a_root = 0;
inline constexpr Standing a_root = ~Standing{0};

RV_KERNEL bool is_undecided(Standing standing) { return standing != not_a_root && standing != a_root; }

/// A bijection of [0, 2³¹), plus 1: so no two nodes tie.
RV_KERNEL Standing priority(Index node) {
  constexpr Standing mask = 0x7FFFFFFF;
  auto bits = static_cast<Standing>(node);
  bits = (bits ^ bits >> 16) * 0x7FEB352DU & mask;
  bits = (bits ^ bits >> 15) * 0x846CA68BU & mask;
  return (bits ^ bits >> 16) + 1;
}

/// Turns each edge that is weak, or leads to a ghost, back on its own node, so that later passes need no
/// test. Starts the search.
struct KeepStrongEdges {
  using Sum = NoResult;
  Csr<float> graph;
  const float* largest;
  float share;
  LocalIndex* neighbours;
  Standing* standings;

  RV_KERNEL static bool skips(Index /*node*/) { return false; }
  RV_KERNEL Edge load(Index /*node*/, Index k) const { return {graph.columns[k], graph.values[k]}; }
  RV_KERNEL void add(Index node, Index k, Edge edge, Sum& /*sum*/) const {
    const bool is_strong = edge.to < graph.rows && edge.coupling > 0 && edge.coupling != to_a_dense_node &&
                           edge.coupling >= share * largest[node];
    neighbours[k] = is_strong ? edge.to : static_cast<LocalIndex>(node);
  }
  RV_KERNEL void finish(Index node, Sum /*sum*/) const {
    standings[node] = largest[node] == left_to_the_smoother ? Standing{not_a_root} : priority(node);
  }
};

/// The highest standing among a node and its neighbours. If it `decides`, an undecided node that holds the
/// highest becomes a root, and one that sees a root does not. A result that is no priority is final.
///
/// Soon few nodes are undecided. So a warp first lists those among its own, and then keeps all lanes busy.
struct SpreadStandings {
  static constexpr int occupancy = 5;
  static constexpr int most_steps = 8;
  static constexpr int batch = 8;
  using Sum = Highest<Standing>;

  Pattern strong;
  const float* largest;
  int lane_bits;  ///< A node has 2^lane_bits lanes.
  int steps;      ///< A warp has so many times warp_size nodes.
  const Standing* seen;
  Standing* results;
  bool decides;

  template <class Warp>
  RV_KERNEL void operator()(Warp warp, Index index) const {
    const Index first = index * steps * warp_size;
    auto is_open = warp.template per_lane<unsigned>();
    warp.each([&](int lane) {
      RV_UNROLL
      for (int step = 0; step < most_steps; ++step) {
        const Index node = first + step * warp_size + lane;
        const Standing standing = step < steps && node < strong.rows ? results[node] : Standing{not_a_root};
        is_open[lane] |= (is_undecided(standing) ? 1U : 0U) << step;
      }
    });
    auto listed = warp.template scratch<int, most_steps * warp_size>();
    int count = 0;
    for (int step = 0; step < steps; ++step) {
      const LaneMask open = warp.ballot([&](int lane) { return (is_open[lane] >> step & 1U) != 0; });
      if (open == 0) continue;
      warp.each([&](int lane) {
        if (has_lane(open, lane))
          listed[count + count_lanes(open & lanes_below(lane))] = step * warp_size + lane;
      });
      count += count_lanes(open);
    }
    warp.sync();
    const int lanes = 1 << lane_bits;
    for (int next = 0; next < count; next += warp_size >> lane_bits) {
      const auto node_of = [&](int lane) { return first + listed[next + (lane >> lane_bits)]; };
      const LaneMask wanted = warp.ballot([&](int lane) { return next + (lane >> lane_bits) < count; });
      const LaneMask too_long = warp.ballot(
          [&](int lane) { return has_lane(wanted, lane) && strong.length(node_of(lane)) > 128 * lanes; });
      spread(warp, wanted & ~too_long, lanes, node_of);
      for (LaneMask left = too_long; left != 0; left &= left - 1) {
        if (first_lane(left) % lanes != 0) continue;
        const Index node = node_of(first_lane(left));
        if (largest[node] > 0) {
          spread(warp, all_lanes, warp_size, [&](int /*lane*/) { return node; });
          continue;
        }
        // A dense node has no strong edges, so its row is not read.
        warp.each([&](int lane) {
          if (lane == 0) finish(node, {seen[node]});
        });
      }
    }
    warp.sync();
  }

  template <class Warp, class NodeOf>
  RV_KERNEL void spread(Warp warp, LaneMask active, int lanes, NodeOf node_of) const {
    auto highest = warp.template per_lane<Sum>();
    warp.each([&](int lane) {
      if (has_lane(active, lane)) highest[lane] = share(node_of(lane), lane & (lanes - 1), lanes);
    });
    warp.sum_groups(highest, lanes);
    warp.each([&](int lane) {
      if (has_lane(active, lane) && (lane & (lanes - 1)) == 0) finish(node_of(lane), highest[lane]);
    });
  }

  RV_KERNEL Sum share(Index node, int place, int step) const {
    Sum highest{seen[node]};
    const LocalIndex* neighbours = strong.columns + strong.offsets[node];
    const auto length = static_cast<int>(strong.offsets[node + 1] - strong.offsets[node]);
    RV_ROLLED
    for (int k = place; k < length; k += batch * step) {
      RV_UNROLL
      for (int j = 0; j < batch; ++j) highest += {seen[neighbours[std::min(k + j * step, length - 1)]]};
    }
    return highest;
  }

  RV_KERNEL void finish(Index node, Sum highest) const {
    if (!decides) {
      results[node] = highest.value;
    } else if (highest.value == a_root) {
      results[node] = not_a_root;
    } else if (highest.value == results[node]) {
      results[node] = a_root;
    }
  }
};

struct CountStandings {
  enum Total { undecided, roots };
  using Sum = Sums<Index, 2>;
  const Standing* standings;

  RV_KERNEL void operator()(Index node, Sum& totals) const {
    totals[undecided] += is_undecided(standings[node]) ? 1 : 0;
    totals[roots] += standings[node] == a_root ? 1 : 0;
  }
};

struct MarkRoots {
  const Standing* standings;
  RV_KERNEL Index operator()(Index node) const { return standings[node] == a_root ? 1 : 0; }
};

struct NumberRoots {
  const Index* roots_before;
  RV_KERNEL LocalIndex operator()(Index node) const {
    const bool is_root = roots_before[node + 1] > roots_before[node];
    return is_root ? static_cast<LocalIndex>(roots_before[node]) : LocalIndex{no_aggregate};
  }
};

/// `after` starts as a copy of `before`.
struct JoinAggregates {
  static constexpr int entries_per_lane = 8;

  /// The strongest edge into an aggregate. The later aggregate wins a tie.
  struct Sum {
    Edge best{no_aggregate, 0};

    RV_KERNEL Sum& operator+=(const Sum& other) {
      const Edge edge = other.best;
      if (edge.coupling > best.coupling || (edge.coupling == best.coupling && edge.to > best.to)) best = edge;
      return *this;
    }
  };

  const LocalIndex* neighbours;
  const float* couplings;
  const LocalIndex* before;
  LocalIndex* after;

  RV_KERNEL bool skips(Index node) const { return before[node] != no_aggregate; }
  RV_KERNEL Edge load(Index /*node*/, Index k) const { return {before[neighbours[k]], couplings[k]}; }
  RV_KERNEL static void add(Index /*node*/, Index /*k*/, Edge edge, Sum& sum) {
    if (edge.to != no_aggregate) sum += {edge};
  }
  RV_KERNEL void finish(Index node, const Sum& sum) const { after[node] = sum.best.to; }
};

}  // namespace resolvent::detail
