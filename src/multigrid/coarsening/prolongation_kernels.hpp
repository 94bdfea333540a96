#pragma once

#include "multigrid/coarsening/aggregation.hpp"
#include "sparse/for_each_row.hpp"
#include "vector/operator.hpp"

namespace resolvent::detail {

/// The nodes that are in no aggregate sort last.
struct KeyByAggregate {
  const LocalIndex* aggregate_of;
  Index aggregates;
  Index* keys;
  Index* nodes;

  RV_KERNEL void operator()(Index node) const {
    keys[node] = aggregate_of[node] == no_aggregate ? aggregates : aggregate_of[node];
    nodes[node] = node;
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
  const Index* nodes;
  int block;

  /// `visit(row)` for `count` rows of each of the aggregate's nodes, from the node's row `first`.
  template <class Warp, class Visit>
  RV_KERNEL void each(Warp warp, Index aggregate, int first, int count, Visit visit) const {
    warp.each([&](int lane) {
      for (Index k = starts[aggregate] + lane, end = starts[aggregate + 1]; k < end; k += warp_size) {
        for (int part = first; part < first + count; ++part) visit(lane, nodes[k] * block + part);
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
  const RealOf<V>* scales;
  TentativeEntries<V> tentative;
  RealOf<V>* coarse_scales;

  template <class Warp>
  RV_KERNEL void operator()(Warp warp, Index column) const {
    const Index aggregate = static_cast<int>(column) / members.block;
    const int part = static_cast<int>(column) % members.block;
    const double norm = std::sqrt(
        members.sum(warp, aggregate, part, 1, [&](Index row) { return abs_squared(widen(scales[row])); }));
    members.each(warp, aggregate, part, 1,
                 [&](int /*lane*/, Index row) { tentative.set(row, 0, column, scales[row] / norm); });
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
    if (matrix.length(row) > longest_smoothed || largest[node] > std::numeric_limits<float>::max())
      return {static_cast<LocalIndex>(row)};
    if (share == 0) return entry;
    const Index edge = block == 1 ? k : find_entry(graph, node, entry.column / block);
    if (graph.values[edge] >= share * largest[node]) return entry;
    const LocalIndex own = node * block + entry.column % block;
    return {own, entry.value * (scales[entry.column] / scales[own])};
  }

  RV_KERNEL void add(Index row, Index k, Entry entry, Sum& /*sum*/) const {
    columns[k + row] = entry.column;
    values[k + row] = -omega * weights[row] * entry.value;
  }

  RV_KERNEL void finish(Index row, Sum /*sum*/) const {
    const Index last = matrix.offsets[row + 1] + row;
    columns[last] = static_cast<LocalIndex>(row);
    values[last] = 1;
    offsets[row + 1] = last + 1;
    if (row == 0) offsets[0] = 0;
  }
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
