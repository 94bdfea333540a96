#pragma once

// From a stiffness matrix to Q and L. These kernels run over the graph of its blocks.

#include "multigrid/elasticity/dilation.hpp"
#include "sparse/derived/dense_blocks.hpp"
#include "sparse/for_each_row.hpp"

namespace resolvent::detail {

/// The real parts of a matrix's blocks. In two dimensions the third row and column are zeros.
template <class V>
struct StiffnessBlocks {
  using Block = Sums<double, 9>;
  Pattern graph;
  int axes;
  const V* values;

  RV_KERNEL Block at(Index node, Index k) const {
    const BlockPlace place = BlockPlace::of(graph, {axes, axes}, node, k);
    Block block;
    RV_UNROLL
    for (int e = 0; e < 9; ++e) {
      if (e / 3 < axes && e % 3 < axes) block[e] = real(values[place(e / 3, e % 3)]);
    }
    return block;
  }

  RV_KERNEL static double trace(const Block& block) { return block[0] + block[4] + block[8]; }
};

struct NodeProfile {
  double trace = 0;  ///< Of its diagonal block.
  bool couples_axes = false;
  int held_axes = 0;  ///< A roller holds one.
};

/// A node is held, and gets a 1, if a translation takes a force there.
template <class V>
struct ProfileNodes {
  static constexpr int entries_per_lane = 1;
  using Block = typename StiffnessBlocks<V>::Block;

  struct Sum {
    Block blocks;
    double own = 0;
    double traces = 0;
    double unlike_identity = 0;

    RV_KERNEL Sum& operator+=(const Sum& other) {
      blocks += other.blocks;
      own += other.own;
      traces += other.traces;
      unlike_identity += other.unlike_identity;
      return *this;
    }
  };

  StiffnessBlocks<V> stiffness;
  NodeProfile* profiles;
  float* is_held;

  RV_KERNEL static bool skips(Index /*node*/) { return false; }
  RV_KERNEL Block load(Index node, Index k) const { return stiffness.at(node, k); }
  RV_KERNEL void add(Index node, Index k, const Block& block, Sum& sum) const {
    const double trace = StiffnessBlocks<V>::trace(block);
    const double shear =
        std::abs(block[1] + block[3]) + std::abs(block[2] + block[6]) + std::abs(block[5] + block[7]);
    sum +=
        stiffness.graph.columns[k] == node ? Sum{block, trace, 0, 0} : Sum{block, 0, std::abs(trace), shear};
  }
  RV_KERNEL void finish(Index node, const Sum& sum) const {
    constexpr double negligible_force = 1e-3;
    constexpr double least_shear = 0.05;
    double force = 0;
    int held_axes = 0;
    const double negligible = negligible_force * std::abs(sum.own);
    RV_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const double along =
          std::abs(sum.blocks[axis]) + std::abs(sum.blocks[3 + axis]) + std::abs(sum.blocks[6 + axis]);
      force += along;
      held_axes += stiffness.axes * along > negligible ? 1 : 0;
    }
    is_held[node] = force > negligible ? 1 : 0;
    profiles[node] = {sum.own, sum.unlike_identity > least_shear * sum.traces,
                      force > negligible ? held_axes : 0};
  }
};

/// The binary exponents that occur among some numbers, down to 63 below the greatest.
struct ExponentSet {
  std::uint64_t residues = 0;  ///< A bit for each, modulo 64.
  int greatest = std::numeric_limits<int>::min();

  RV_KERNEL ExponentSet& operator+=(const ExponentSet& other) {
    residues |= other.residues;
    greatest = other.greatest > greatest ? other.greatest : greatest;
    return *this;
  }
  bool has_below_greatest(int depth) const {
    return residues != 0 && (residues >> ((greatest - depth) & 63) & 1) != 0;
  }
};

struct SumProfiles {
  enum Total { free_and_coupled, held, negative, unusable, exponents };
  struct Sum {
    Sums<Index, 5> totals;
    ExponentSet of_free_traces;

    RV_KERNEL Sum& operator+=(const Sum& other) {
      totals += other.totals;
      of_free_traces += other.of_free_traces;
      return *this;
    }
  };

  const NodeProfile* profiles;
  const float* is_held;

  RV_KERNEL void operator()(Index node, Sum& sum) const {
    const auto [trace, couples_axes, held_axes] = profiles[node];
    const bool is_usable = trace != 0 && is_finite(trace);
    const int exponent = is_usable ? std::ilogb(trace) : 0;
    sum.totals[free_and_coupled] += couples_axes && is_held[node] == 0 ? 1 : 0;
    sum.totals[held] += held_axes;
    sum.totals[negative] += trace < 0 ? 1 : 0;
    sum.totals[unusable] += is_usable ? 0 : 1;
    sum.totals[exponents] += exponent;
    if (is_usable && is_held[node] == 0)
      sum.of_free_traces += {std::uint64_t{1} << (exponent & 63), exponent};
  }
};

/// Counts the free nodes on each side of an exponent of their traces, and adds up their exponents.
struct SumMaterials {
  enum Total { soft, soft_exponents, stiff, stiff_exponents };
  using Sum = Sums<Index, 4>;
  const NodeProfile* profiles;
  const float* is_held;
  int greatest_soft;

  RV_KERNEL void operator()(Index node, Sum& totals) const {
    if (is_held[node] != 0) return;
    const int exponent = std::ilogb(profiles[node].trace);
    totals += exponent <= greatest_soft ? Sum{{1, exponent, 0, 0}} : Sum{{0, 0, 1, exponent}};
  }
};

/// Writes Q and L, in the unit given. Held nodes have lost couplings, which could give θ a false maximum
/// among them. So they are joined to each other by plain springs.
template <class V>
struct SplitStiffness {
  static constexpr int entries_per_lane = 1;

  struct Sum {
    double weights = 0;
    double sizes = 0;
    Highest<Index> diagonal;

    RV_KERNEL Sum& operator+=(const Sum& other) {
      weights += other.weights;
      sizes += other.sizes;
      diagonal += other.diagonal;
      return *this;
    }
  };

  StiffnessBlocks<V> stiffness;
  const float* is_held;
  double unit;
  Materials materials;
  SymmetricPart* q;
  double* laplacian;

  RV_KERNEL static bool skips(Index /*node*/) { return false; }
  RV_KERNEL SymmetricPart load(Index node, Index k) const {
    const auto block = stiffness.at(node, k);
    const LocalIndex other = stiffness.graph.columns[k];
    if (other == node) return {};
    const auto mean = [&](int one, int mirror) {
      return static_cast<float>(unit * (block[one] + block[mirror]) / 2);
    };
    const SymmetricPart part{mean(0, 0), mean(4, 4), mean(8, 8), mean(1, 3), mean(2, 6), mean(5, 7)};
    if (is_held[node] == 0 || is_held[other] == 0) return part;
    const auto spring = static_cast<float>(-std::abs(part.trace()) / stiffness.axes);
    return {spring, spring, stiffness.axes == 3 ? spring : 0};
  }
  RV_KERNEL void add(Index node, Index k, const SymmetricPart& block, Sum& sum) const {
    q[k] = block;
    const double coupling = materials.weight(materials.of(block)) * block.trace();
    laplacian[k] = coupling;
    sum += {-coupling, std::abs(coupling), {stiffness.graph.columns[k] == node ? k : 0}};
  }
  /// This L serves only the preconditioner, for which a small shift makes it regular.
  RV_KERNEL void finish(Index /*node*/, const Sum& sum) const {
    constexpr double shift = 1e-6;
    const double diagonal = sum.weights > 0 ? sum.weights * (1 + shift) : sum.sizes;
    laplacian[sum.diagonal.value] = diagonal > 0 ? diagonal : 1;
  }
};

template <class V>
struct CentredCoordinate {
  const double* coordinates;
  double centre;

  RV_KERNEL V operator()(Index node) const { return static_cast<RealOf<V>>(coordinates[node] - centre); }
};

}  // namespace resolvent::detail
