#include "multigrid/elasticity/rigid_body_modes.hpp"

#include "distributed/halo.hpp"
#include "multigrid/elasticity/stiffness_kernels.hpp"
#include "operator/hints.hpp"
#include "vector/hermitian.hpp"

namespace resolvent::detail {

namespace {

/// The ghosts must be whole nodes, in order.
HaloPlan plan_of_nodes(const HaloPlan& plan, int axes) {
  Ghosts nodes{RowLayout::from_local_rows(plan.context(), plan.ghosts().own() / axes)};
  for (Index k = 0; k < plan.ghosts().count(); k += axes)
    nodes.indices.push_back(plan.ghosts().indices[k] / axes);
  return HaloPlan(std::move(nodes));
}

template <class V>
RigidBodyModes<V> modes_about_centre(Backend& backend, const Dilation& dilation, Index nodes, int axes) {
  const Buffer<V> coordinates(backend, nodes * axes);
  for (int axis = 0; axis < axes; ++axis) {
    generate(backend, nodes, coordinates.data() + axis * nodes,
             CentredCoordinate<V>{dilation.coordinates[axis], dilation.centre[axis]});
  }
  const Buffer<V> origin(backend, axes);
  origin.zero();
  const int count = axes * (axes + 1) / 2;
  RigidBodyModes<V> modes{{backend, coordinates.size() * count}, count, dilation.steps};
  for (int j = 0; j < count; ++j) {
    generate(backend, coordinates.size(), modes.vectors.data() + j * coordinates.size(),
             RigidBodyMode<V>{{coordinates.data(), nodes, axes}, origin.data(), j});
  }
  return modes;
}

/// How the free nodes' stiffnesses are spread, in powers of two.
struct StiffnessSpread {
  int span = 0;
  int widest_gap = 0;  ///< The most exponents in a row that no node has.
  int below_gap = 0;   ///< The greatest exponent under those.

  explicit StiffnessSpread(const ExponentSet& exponents) {
    for (int depth = 1; depth < 64; ++depth) {
      if (!exponents.has_below_greatest(depth)) continue;
      if (const int gap = depth - span - 1; gap > widest_gap) {
        widest_gap = gap;
        below_gap = exponents.greatest - depth;
      }
      span = depth;
    }
  }
};

/// Two, if a gap parts the nodes into sets that are no mere slivers. Only then does it block.
Materials tell_materials_apart(const HaloPlan& plan, Index nodes, const SumMaterials& sum, int gap,
                               double unit) {
  constexpr int least_gap = 2;
  constexpr Index least_nodes = 16;
  constexpr double contrast_left = 8;
  if (gap < least_gap) return {};
  const auto totals = plan.ranks().total(reduce(plan.backend(), nodes, sum));
  if (std::min(totals[SumMaterials::soft], totals[SumMaterials::stiff]) < least_nodes) return {};
  const auto mean = [&](int exponents, int count) {
    return static_cast<double>(totals[exponents]) / static_cast<double>(totals[count]);
  };
  const double contrast = std::exp2(mean(SumMaterials::stiff_exponents, SumMaterials::stiff) -
                                    mean(SumMaterials::soft_exponents, SumMaterials::soft));
  return {2, static_cast<float>(std::ldexp(std::abs(unit), sum.greatest_soft)),
          std::min(contrast_left / contrast, 1.0)};
}

}  // namespace

template <class V>
std::optional<RigidBodyModes<V>> find_rigid_body_modes(const Csr<V>& matrix, const HaloPlan& plan, int axes,
                                                       const Operator<V>& product) {
  if (axes != 2 && axes != 3) return std::nullopt;
  Backend& backend = plan.backend();
  const Communicator& ranks = plan.ranks();
  const Timed timed(backend, "gamg rigid-body modes");
  const auto blocks = BlockGraph::of(backend, matrix, {axes, axes});
  if (!ranks.all(blocks || matrix.rows == 0)) return std::nullopt;
  const Pattern graph = blocks ? blocks->pattern : Pattern(matrix);
  const StiffnessBlocks<V> stiffness{graph, axes, matrix.values};

  const Buffer<NodeProfile> profiles(backend, graph.rows);
  const Buffer<float> is_held(backend, graph.rows);
  for_each_row(backend, graph, ProfileNodes<V>{stiffness, profiles.data(), is_held.data()});
  const auto [totals, exponents] =
      ranks.total(reduce(backend, graph.rows, SumProfiles{profiles.data(), is_held.data()}));
  const Index nodes = plan.ghosts().layout.rows() / axes;
  if (2 * totals[SumProfiles::free_and_coupled] <= nodes || totals[SumProfiles::unusable] > 0)
    return std::nullopt;
  const double unit = std::ldexp(2 * totals[SumProfiles::negative] > nodes ? -1.0 : 1.0,
                                 static_cast<int>(-totals[SumProfiles::exponents] / nodes));
  const StiffnessSpread spread(exponents);
  const Materials materials = tell_materials_apart(
      plan, graph.rows, {profiles.data(), is_held.data(), spread.below_gap}, spread.widest_gap, unit);
  // So many nodes would cover a ball of the same size. A body that is held all round can hardly turn, but a
  // stiff part within it can.
  constexpr int span_of_an_inclusion = 12;
  const double surface = (axes + 1.5) * std::pow(static_cast<double>(nodes), 1 - 1.0 / axes);
  const bool has_inclusion = materials.count > 1 || spread.span >= span_of_an_inclusion;
  if (static_cast<double>(totals[SumProfiles::held]) > axes * surface && !has_inclusion) return std::nullopt;
  constexpr double asymmetry_that_matters = 1e-5;
  const auto has_mirror = [&](Form form) {
    return is_symmetric<V>(product, nullptr, asymmetry_that_matters, form);
  };
  // Damping makes the matrix complex symmetric, and leaves the stiffness in its real part.
  if (!has_mirror(Form::adjoint) && !(is_complex<V> && has_mirror(Form::transposed))) return std::nullopt;

  const HaloPlan node_plan = plan_of_nodes(plan, axes);
  const Buffer<SymmetricPart> q(backend, graph.entries);
  const Buffer<double> laplacian(backend, graph.entries);
  const Extended<float> all_held = extended<float>(node_plan, is_held.data());
  const auto split = [&](const Materials& weighted) {
    for_each_row(backend, graph,
                 SplitStiffness<V>{stiffness, all_held.data, unit, weighted, q.data(), laplacian.data()});
    return Csr<double>{graph, laplacian.data()};
  };
  const auto dilation = find_dilation(split, q.data(), materials, node_plan, axes);
  if (!dilation) return std::nullopt;
  return modes_about_centre<V>(backend, *dilation, graph.rows, axes);
}

#define RV_INSTANTIATE(V)                                                                              \
  template std::optional<RigidBodyModes<V>> find_rigid_body_modes(const Csr<V>&, const HaloPlan&, int, \
                                                                  const Operator<V>&);
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
