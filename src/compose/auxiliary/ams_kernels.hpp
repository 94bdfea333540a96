#pragma once

#include "sparse/for_each_row.hpp"
#include "vector/operator.hpp"

namespace resolvent::detail {

/// What the set-up needs to know of each row of A, as the columns of a dense matrix.
template <class V>
struct EdgeMeasures {
  static constexpr int count = 4;
  static constexpr int column_of_fixed = 1;

  V* norms;  ///< Σ |aᵢⱼ|
  V* fixed;  ///< 1 where the diagonal outweighs the rest so far that the row is a boundary condition, else 0.
  V* reciprocals;  ///< Of the norms.
  V* ones;

  static EdgeMeasures in(V* columns, Index rows) {
    return {columns, columns + rows, columns + 2 * rows, columns + 3 * rows};
  }
};

/// Also finds the smoother's weights: the diagonal's conjugate phase over the row's norm.
template <class V>
struct MeasureEdges {
  struct Sum {
    V diagonal{};
    RealOf<V> others = 0;

    RV_KERNEL Sum& operator+=(const Sum& other) {
      return *this = {diagonal + other.diagonal, others + other.others};
    }
  };
  struct Entry {
    V value{};
    LocalIndex column = 0;
  };

  Csr<V> local;
  Csr<V> off_rank;  ///< With no rows on one rank.
  EdgeMeasures<V> measures;
  V* weights;

  RV_KERNEL static bool skips(Index /*row*/) { return false; }
  RV_KERNEL Entry load(Index /*row*/, Index k) const { return {local.values[k], local.columns[k]}; }
  RV_KERNEL static void add(Index row, Index /*k*/, Entry entry, Sum& sum) {
    sum += entry.column == row ? Sum{entry.value, 0} : Sum{V{}, modulus(entry.value)};
  }
  RV_KERNEL void finish(Index row, Sum sum) const {
    constexpr double negligible_share = 1e-6;
    if (off_rank.rows > 0) {
      for (Index k = off_rank.begin(row), end = off_rank.end(row); k < end; ++k)
        sum.others += modulus(off_rank.values[k]);
    }
    const RealOf<V> diagonal = modulus(sum.diagonal);
    const RealOf<V> norm = diagonal + sum.others;
    measures.norms[row] = norm;
    measures.fixed[row] = sum.others <= negligible_share * diagonal ? 1 : 0;
    measures.reciprocals[row] = norm > 0 ? 1 / norm : 0;
    measures.ones[row] = 1;
    weights[row] = norm == 0 ? V{} : (diagonal > 0 ? conj(sum.diagonal) / diagonal : V{1}) / norm;
  }
};

/// What a matrix with the gradient's pattern can be made.
enum class EdgeMap {
  gradient,       ///< G
  interpolation,  ///< Π for one axis: the edge's extent along it, times the mean of its vertices' values.
  squares,        ///< |G|², entry by entry, and on fixed edges too.
};

template <class V>
struct FillEdgeMap {
  EdgeMap map;
  Csr<V> gradient;
  const V* left_out;  ///< Not 0 for an edge that takes no part.
  const V* extents;
  V* values;

  RV_KERNEL V entry(Index edge, V of_gradient) const {
    if (map == EdgeMap::squares) return abs_squared(of_gradient);
    if (left_out[edge] != V{} || of_gradient == V{}) return V{};
    return map == EdgeMap::gradient ? of_gradient : extents[edge] / RealOf<V>{2};
  }

  RV_KERNEL void operator()(Index edge) const {
    for (Index k = gradient.begin(edge), end = gradient.end(edge); k < end; ++k)
      values[k] = entry(edge, gradient.values[k]);
  }
};

/// The mean norm of the rows around a free vertex, and a 1.
template <class V>
struct AverageNorms {
  EdgeMeasures<V> around;
  V* means;
  V* ones;

  RV_KERNEL void operator()(Index vertex) const {
    const bool counts = around.fixed[vertex] == V{} && around.ones[vertex] != V{};
    means[vertex] = counts ? real(around.norms[vertex]) / real(around.ones[vertex]) : 0;
    ones[vertex] = 1;
  }
};

/// An edge is cut if it is far weaker than the mean of those around its ends, as one is that leads from the
/// surface of iron into it. That mean and a 1 take the place of its sums, or else zeros do.
template <class V>
struct CutEdges {
  const V* norms;
  const V* fixed;
  V* means;  ///< Both columns of AverageNorms, summed over the ends.
  V* ends;
  V* left_out;

  RV_KERNEL void operator()(Index edge) const {
    constexpr RealOf<V> far_weaker = 8;
    const bool is_cut =
        fixed[edge] == V{} && far_weaker * real(norms[edge]) * real(ends[edge]) < real(means[edge]);
    left_out[edge] = is_cut ? V{1} : fixed[edge];
    means[edge] = is_cut ? real(means[edge]) / real(ends[edge]) : 0;
    ends[edge] = is_cut ? 1 : 0;
  }
};

/// 1 for a vertex at the weak end of cut edges. Its potential is free of the one at their other end, yet
/// strongly coupled to it, so multigrid would wrongly join them.
template <class V>
struct MarkBeyondCuts {
  const V* own_means;
  const V* means;  ///< Both columns of CutEdges, summed around the vertex.
  const V* cuts;

  RV_KERNEL V operator()(Index vertex) const {
    constexpr RealOf<V> stronger = 3;
    return stronger * real(own_means[vertex]) * real(cuts[vertex]) < real(means[vertex]) ? 1 : 0;
  }
};

/// Decides which nodal unknowns take part, and counts them. The potentials come first, and the cut ones last.
///
/// The curl cancels in GᵀAG, and leaves rounding errors in proportion to |G|²ᵀ times A's row norms. A vertex
/// with no more than that on its diagonal has no conductivity around it, and is left out, as is one on a
/// fixed edge. The others' diagonals grow by that much, so that their block stays definite.
template <class V>
struct ChooseNodalUnknowns {
  enum Total { in_use, insulated, on_a_jump };
  using Sum = Sums<Index, 3>;
  /// A conductor in an insulator has a null vector, which amplifies rounding errors by the shift's inverse.
  /// The shift is then as large as smooth potentials allow.
  bool has_insulator;
  Index vertices;
  Index first_cut;
  EdgeMeasures<V> around;  ///< Each summed over the vertex's edges.
  const V* beyond_cuts;
  V* diagonal;
  V* kept;

  RV_KERNEL void operator()(Index i, Sum& totals) const {
    constexpr auto noise = static_cast<RealOf<V>>(16 * epsilon<V>);
    constexpr auto share_of_diagonal = static_cast<RealOf<V>>(1e-6);
    constexpr auto share_of_terms = static_cast<RealOf<V>>(1e-10);
    const bool is_potential = i < vertices || i >= first_cut;
    const Index vertex = i < first_cut ? i : i - first_cut;
    const RealOf<V> size = modulus(diagonal[i]);
    const RealOf<V> terms = is_potential ? real(around.norms[vertex]) : size;
    const RealOf<V> error = noise * terms;
    const RealOf<V> wanted = std::fmin(share_of_diagonal * size, share_of_terms * terms);
    const RealOf<V> shift = has_insulator ? std::fmax(error, wanted) : error;
    const bool is_free = !is_potential || around.fixed[vertex] == V{};
    const bool is_left_out = size <= error || !is_free || (i >= first_cut && beyond_cuts[vertex] != V{});
    diagonal[i] = is_left_out ? V{1} : (1 + shift / size) * diagonal[i];
    kept[i] = is_left_out ? 0 : 1;
    totals[in_use] += is_left_out ? 0 : 1;
    if (i >= vertices || !is_free || terms == 0) return;
    totals[insulated] += is_left_out ? 1 : 0;
    totals[on_a_jump] += lies_on_a_jump(i) ? 1 : 0;
  }

  /// On a surface between two materials, the norms' mean over their harmonic mean is a sixth to a twelfth of
  /// the contrast. Below a contrast of some hundreds, a further space costs more than it saves.
  RV_KERNEL bool lies_on_a_jump(Index vertex) const {
    constexpr RealOf<V> least_ratio = 32;
    const RealOf<V> edges = real(around.ones[vertex]);
    return real(around.norms[vertex]) / edges * (real(around.reciprocals[vertex]) / edges) > least_ratio;
  }
};

/// x += ω W (b − t), where t = A x. With no t, x = ω W b.
template <class V>
struct RelaxEdges {
  Index rows;
  const V* weights;
  bool conjugates;
  RealOf<V> omega;
  Columns<const V> b;
  Columns<const V> t;
  Columns<V> x;
  StopFlags stopped;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    const int column = team.column();
    if (stopped[column]) return;
    const auto weight = [&](Index i) { return omega * (conjugates ? conj(weights[i]) : weights[i]); };
    if (t.data == nullptr) {
      team.generate(rows, x[column], [&](Index i) { return weight(i) * b[column][i]; });
    } else {
      team.generate(rows, x[column],
                    [&](Index i) { return x[column][i] + weight(i) * (b[column][i] - t[column][i]); });
    }
  }
};

}  // namespace resolvent::detail
