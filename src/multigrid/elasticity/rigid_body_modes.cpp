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
  const auto totals = ranks.total(reduce(backend, graph.rows, SumProfiles{profiles.data(), is_held.data()}));
  const Index nodes = plan.ghosts().layout.rows() / axes;
  if (2 * totals[SumProfiles::free_and_coupled] <= nodes || totals[SumProfiles::unusable] > 0)
    return std::nullopt;
  // So many nodes would cover a ball of the same size. A body that is held all round can hardly turn.
  const double surface = (axes + 1.5) * std::pow(static_cast<double>(nodes), 1 - 1.0 / axes);
  if (static_cast<double>(totals[SumProfiles::held]) > axes * surface) return std::nullopt;
  constexpr double asymmetry_that_matters = 1e-5;
  const auto has_mirror = [&](Form form) {
    return is_symmetric<V>(product, nullptr, asymmetry_that_matters, form);
  };
  // Damping makes the matrix complex symmetric, and leaves the stiffness in its real part.
  if (!has_mirror(Form::adjoint) && !(is_complex<V> && has_mirror(Form::transposed))) return std::nullopt;

  const HaloPlan node_plan = plan_of_nodes(plan, axes);
  const double unit = std::ldexp(2 * totals[SumProfiles::negative] > nodes ? -1.0 : 1.0,
                                 static_cast<int>(-totals[SumProfiles::exponents] / nodes));
  const Buffer<SymmetricPart> q(backend, graph.entries);
  const Buffer<double> laplacian(backend, graph.entries);
  for_each_row(backend, graph,
               SplitStiffness<V>{stiffness, extended<float>(node_plan, is_held.data()).data, unit, q.data(),
                                 laplacian.data()});
  const auto dilation = find_dilation({graph, laplacian.data()}, q.data(), node_plan, axes);
  if (!dilation) return std::nullopt;
  return modes_about_centre<V>(backend, *dilation, graph.rows, axes);
}

#define RV_INSTANTIATE(V)                                                                              \
  template std::optional<RigidBodyModes<V>> find_rigid_body_modes(const Csr<V>&, const HaloPlan&, int, \
                                                                  const Operator<V>&);
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
