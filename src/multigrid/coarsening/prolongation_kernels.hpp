#pragma once

#include "core/algorithms.hpp"
#include "multigrid/coarsening/aggregation.hpp"
#include "sparse/for_each_row.hpp"
#include "vector/operator.hpp"

namespace resolvent::detail {

/// The nodes that are in no aggregate sort last.
struct KeyByAggregate {
  KeyedPositions keyed;
  const LocalIndex* aggregate_of;
  Index aggregates;

  RV_KERNEL Index operator()(Index node) const {
    return keyed.word(aggregate_of[node] == no_aggregate ? aggregates : aggregate_of[node], node);
  }
};

struct CountTentativeEntries {
  const LocalIndex* aggregate_of;
  int block;
  int width;

  RV_KERNEL Index operator()(Index row) const {
    return aggregate_of[static_cast<int>(row) / block] == no_aggregate ? 0 : width;
  }
};

/// The given vector; or, with none, the scales on one unknown of each node.
template <class V>
struct NearNullVector {
  const Wide<V>* given;
  const RealOf<V>* scales;
  int block;
  int part;

  RV_KERNEL V operator()(Index row) const {
    if (given != nullptr) return static_cast<V>(given[row]);
    return static_cast<int>(row) % block == part ? V{scales[row]} : V{};
  }
};

/// The nodes of each aggregate, in ascending order.
struct Members {
  const Index* starts;
  KeyedPositions keyed;
  const Index* nodes;  ///< Each with its aggregate as the key.
  int block;

  /// `visit(row)` for `count` rows of each of the aggregate's nodes, from the node's row `first`.
  template <class Warp, class Visit>
  RV_KERNEL void each(Warp warp, Index aggregate, int first, int count, Visit visit) const {
    warp.each([&](int lane) {
      for (Index k = starts[aggregate] + lane, end = starts[aggregate + 1]; k < end; k += warp_size) {
        for (int part = first; part < first + count; ++part)
          visit(lane, keyed.position(nodes[k]) * block + part);
      }
    });
  }

  /// Σ term(row) over the same rows.
  template <class Warp, class Term>
  RV_KERNEL auto sum(Warp warp, Index aggregate, int first, int count, Term term) const {
    auto sums = warp.template per_lane<decltype(term(aggregate))>();
    each(warp, aggregate, first, count, [&](int lane, Index row) { sums[lane] += term(row); });
    warp.sum_groups(sums, warp_size);
    return warp.broadcast(sums, 0);
  }
};

template <class V>
struct TentativeEntries {
  const Index* offsets;
  LocalIndex* columns;
  V* values;

  RV_KERNEL void set(Index row, int place, Index column, Wide<V> value) const {
    columns[offsets[row] + place] = static_cast<LocalIndex>(column);
    values[offsets[row] + place] = static_cast<V>(value);
  }
};

/// A warp makes one column of T: the scales on one unknown of each of an aggregate's nodes, normalised.
template <class V>
struct FitConstants {
  static constexpr int occupancy = 5;
  Members members;
  int width;  ///< The entries in a row: one, or a whole block's.
  const RealOf<V>* scales;
  TentativeEntries<V> tentative;
  RealOf<V>* coarse_scales;

  template <class Warp>
  RV_KERNEL void operator()(Warp warp, Index column) const {
    const Index aggregate = static_cast<int>(column) / members.block;
    const int part = static_cast<int>(column) % members.block;
    const double norm = std::sqrt(
        members.sum(warp, aggregate, part, 1, [&](Index row) { return abs_squared(widen(scales[row])); }));
    const int place = width > 1 ? part : 0;
    members.each(warp, aggregate, part - place, width, [&](int /*lane*/, Index row) {
      const bool is_own = width == 1 || static_cast<int>(row) % width == part;
      tentative.set(row, place, column, is_own ? scales[row] / norm : 0);
    });
    warp.each([&](int lane) {
      if (lane == 0) coarse_scales[column] = static_cast<RealOf<V>>(norm);
    });
  }
};

/// A warp factors one aggregate's rows of B as Q R, by modified Gram-Schmidt. Q goes into T, and R into the
/// coarse B, which starts as zeros. A vector that depends on those before it gets a column of zeros.
template <class V>
struct FitVectors {
  static constexpr int occupancy = 4;
  Members members;
  const RealOf<V>* scales;
  Columns<Wide<V>> vectors;
  TentativeEntries<V> tentative;
  RealOf<V>* coarse_scales;
  Columns<Wide<V>> coarse_vectors;

  template <class Warp>
  RV_KERNEL void operator()(Warp warp, Index aggregate) const {
    const auto each = [&](auto visit) {
      members.each(warp, aggregate, 0, members.block, [&](int /*lane*/, Index row) { visit(row); });
    };
    const auto sum = [&](auto term) { return members.sum(warp, aggregate, 0, members.block, term); };
    const auto store = [&](auto* place, auto value) {
      warp.each([&](int lane) {
        if (lane == 0) *place = value;
      });
    };
    const Index first = aggregate * vectors.count;
    const double scale = std::sqrt(sum([&](Index row) { return abs_squared(widen(scales[row])); }));

    for (int j = 0; j < vectors.count; ++j) {
      Wide<V>* vector = vectors[j];
      double removed = 0;
      for (int i = 0; i < j; ++i) {
        const Wide<V> r = sum([&](Index row) { return conj(vectors[i][row]) * vector[row]; });
        each([&](Index row) { vector[row] -= r * vectors[i][row]; });
        store(coarse_vectors[j] + first + i, r);
        removed += abs_squared(r);
      }
      const double left = sum([&](Index row) { return abs_squared(vector[row]); });
      const double norm = left > 1e-20 * removed ? std::sqrt(left) : 0;
      each([&](Index row) {
        vector[row] = norm > 0 ? vector[row] / norm : Wide<V>{};
        tentative.set(row, j, first + j, vector[row]);
      });
      store(coarse_vectors[j] + first + j, Wide<V>{norm});
      store(coarse_scales + first + j, static_cast<RealOf<V>>(scale));
    }
  }
};

/// Row i has A's entries, and then the identity's.
template <class V>
struct BuildProlongatorSmoother {
  using Sum = NoResult;
  struct Entry {
    LocalIndex column = 0;
    V value{};
  };

  Csr<V> matrix;
  Csr<float> graph;
  const float* largest;
  float share;  ///< Of the largest coupling, below which one is moved.
  int block;
  int width;  ///< Of the identity's blocks. Above 1, A's are dense too.
  const RealOf<V>* scales;
  const RealOf<V>* weights;
  RealOf<V> omega;
  Index longest_smoothed;  ///< A longer row of P would fill a whole block of the coarse matrix.
  Index* offsets;
  LocalIndex* columns;
  V* values;

  RV_KERNEL static bool skips(Index /*row*/) { return false; }

  RV_KERNEL Entry load(Index row, Index k) const {
    const Entry entry{matrix.columns[k], matrix.values[k]};
    const int node = static_cast<int>(row) / block;
    const auto own = [&] { return block == 1 ? node : node * block + entry.column % block; };
    if (matrix.length(row) > longest_smoothed || largest[node] > std::numeric_limits<float>::max())
      return {width > 1 ? own() : static_cast<LocalIndex>(row)};
    if (share == 0) return entry;
    const Index edge = block == 1  ? k
                       : width > 1 ? graph.offsets[node] + static_cast<int>(k - matrix.offsets[row]) / block
                                   : find_entry(graph, node, entry.column / block);
    if (graph.values[edge] >= share * largest[node]) return entry;
    return {own(), entry.value * (scales[entry.column] / scales[own()])};
  }

  RV_KERNEL void add(Index row, Index k, Entry entry, Sum& /*sum*/) const {
    columns[k + row * width] = entry.column;
    values[k + row * width] = -omega * weights[row] * entry.value;
  }

  RV_KERNEL void finish(Index row, Sum /*sum*/) const {
    const Index first = matrix.offsets[row + 1] + row * width;
    const int place = static_cast<int>(row) % width;
    for (int j = 0; j < width; ++j) {
      columns[first + j] = static_cast<LocalIndex>(row - place + j);
      values[first + j] = j == place ? 1 : 0;
    }
    offsets[row + 1] = first + width;
    if (row == 0) offsets[0] = 0;
  }
};

/// It runs over the transposed graph.
template <class V>
struct AdjointOfEachBlock {
  static constexpr int entries_per_lane = 1;
  using Sum = NoResult;
  Pattern graph;
  BlockShape shape;
  const V* values;
  Pattern flipped;
  const Index* origins;
  V* flipped_values;

  RV_KERNEL static bool skips(Index /*node*/) { return false; }
  RV_KERNEL BlockPlace load(Index /*node*/, Index k) const {
    return BlockPlace::of(graph, shape, flipped.columns[k], origins[k]);
  }
  RV_KERNEL void add(Index node, Index k, BlockPlace from, Sum& /*sum*/) const {
    const BlockPlace to = BlockPlace::of(flipped, {shape.cols, shape.rows}, node, k);
    for (int i = 0; i < shape.rows; ++i) {
      for (int j = 0; j < shape.cols; ++j) flipped_values[to(j, i)] = conj(values[from(i, j)]);
    }
  }
  RV_KERNEL static void finish(Index /*node*/, Sum /*sum*/) {}
};

template <class V>
struct ConjugateOfOrigin {
  const V* values;
  const Index* origins;
  RV_KERNEL V operator()(Index k) const { return conj(values[origins[k]]); }
};

/// Entry (i, j) of the result is the conjugate of (j, i), or 0. So an entry with no such partner is lost, as
/// a share of its row's norm that is infinite if the row is out of order.
template <class V>
struct AdjointOnPattern {
  enum Total { lost, norm };
  using Sum = Sums<RealOf<V>, 2>;
  struct Loaded {
    V partner{};
    RealOf<V> size = 0;
    RealOf<V> loss = 0;
  };

  Csr<V> matrix;
  V* values;
  float* lost_shares;

  RV_KERNEL static bool skips(Index /*row*/) { return false; }
  RV_KERNEL Loaded load(Index row, Index k) const {
    if (k > matrix.offsets[row] && matrix.columns[k - 1] >= matrix.columns[k])
      return {V{}, 1, std::numeric_limits<RealOf<V>>::infinity()};
    const Index mirror = find_entry(matrix, matrix.columns[k], row);
    const RealOf<V> size = modulus(matrix.values[k]);
    return mirror == no_entry ? Loaded{V{}, size, size} : Loaded{conj(matrix.values[mirror]), size, 0};
  }
  RV_KERNEL void add(Index /*row*/, Index k, const Loaded& entry, Sum& sum) const {
    values[k] = entry.partner;
    sum[lost] += entry.loss;
    sum[norm] += entry.size;
  }
  RV_KERNEL void finish(Index row, const Sum& sum) const {
    lost_shares[row] = static_cast<float>(sum[lost] > 0 ? sum[lost] / sum[norm] : 0);
  }
};

struct SumShares {
  using Sum = double;
  const float* shares;
  RV_KERNEL void operator()(Index row, Sum& sum) const { sum += shares[row]; }
};

}  // namespace resolvent::detail
