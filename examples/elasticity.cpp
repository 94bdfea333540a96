// A cantilever of bars that sags under its weight. Bending is made of local rotations, so multigrid needs the
// rigid-body modes. It looks for them in the matrix, unless it is given the nodes' coordinates.

#include <array>
#include <iostream>
#include <resolvent/resolvent.hpp>

namespace rv = resolvent;

namespace {

using Point = std::array<rv::Index, 3>;

constexpr Point size{60, 6, 6};
constexpr rv::Index nodes = size[0] * size[1] * size[2];

Point place_of(rv::Index node) {
  return {node / (size[1] * size[2]), node / size[2] % size[1], node % size[2]};
}

/// A bar along d between two nodes adds [K −K; −K K], where K = d dᵀ.
void add_bar(rv::SparseAssembler<double>& assembler, std::array<rv::Index, 2> ends, Point d) {
  std::array<double, 36> stiffness{};
  for (int i = 0; i < 6; ++i) {
    for (int j = 0; j < 6; ++j)
      stiffness[6 * i + j] = static_cast<double>((i / 3 == j / 3 ? 1 : -1) * d[i % 3] * d[j % 3]);
  }
  assembler.add_blocks(ends, ends, stiffness);
}

/// Each node is joined to its 26 neighbours. Those at x = −1 are the wall.
rv::SparseMatrix<double> stiffness_matrix(const rv::Context& context) {
  rv::SparseAssembler<double> assembler(context, 3 * nodes, 3 * nodes,
                                        {.block_size = 3, .skip_negative_indices = true});
  for (rv::Index node = 0; node < nodes; ++node) {
    const auto [x, y, z] = place_of(node);
    for (rv::Index k = 0; k < 13; ++k) {
      const Point d{k / 9 - 1, k / 3 % 3 - 1, k % 3 - 1};
      if (y + d[1] < 0 || y + d[1] >= size[1] || z + d[2] < 0 || z + d[2] >= size[2]) continue;
      add_bar(assembler, {node, x + d[0] < 0 ? -1 : node + (d[0] * size[1] + d[1]) * size[2] + d[2]}, d);
    }
  }
  return assembler.assemble();
}

}  // namespace

int main() {
  const auto context = rv::Context::best();
  rv::DenseMatrix<double> coordinates(context, nodes, 3);
  rv::Vector<double> weight(context, 3 * nodes);
  {
    const auto places = coordinates.host_overwrite();
    const auto forces = weight.host_modify();
    for (rv::Index node = 0; node < nodes; ++node) {
      for (int axis = 0; axis < 3; ++axis) places(node, axis) = static_cast<double>(place_of(node)[axis]);
      forces[3 * node + 2] = -1e-6;
    }
  }

  rv::Vector<double> displacement(context, 3 * nodes);
  rv::Solver<double> solver(stiffness_matrix(context), "-pc_type gamg");
  const rv::Report without = solver.solve(weight, displacement);
  solver.set_coordinates(coordinates);
  const rv::Report with = solver.solve(weight, displacement);

  std::cout << solver.view() << "The tip sinks by " << -displacement.min().value << ". That took "
            << with.iterations << " iterations with the coordinates, and " << without.iterations
            << " without.\n";
  return with.converged() && without.converged() && 2 * without.iterations < 3 * with.iterations ? 0 : 1;
}
