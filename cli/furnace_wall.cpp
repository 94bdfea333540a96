#include "furnace_wall.hpp"

#include <fmt/core.h>

#include <numeric>

namespace resolvent::cli {

namespace {

constexpr double wall_thickness = 0.25;     // m
constexpr double steel_conductivity = 50;   // W/(m K)
constexpr double wool_conductivity = 0.04;  // W/(m K)
constexpr double hot_face = 900;            // K
constexpr double cold_face = 300;           // K

/// In K/W, from a cell's centre to one of its faces: (h / 2) / (k h²), for each cell from hot to cold.
std::vector<double> half_cell_resistances(Index cells) {
  const double h = wall_thickness / static_cast<double>(cells);
  std::vector<double> resistances;
  for (Index i = 0; i < cells; ++i) {
    const bool is_steel = (i * furnace_wall_layers / cells) % 2 == 0;
    resistances.push_back(0.5 / (h * (is_steel ? steel_conductivity : wool_conductivity)));
  }
  return resistances;
}

/// No heat leaves through the cut sides, so the same flow crosses each resistance in series. These
/// temperatures solve both the differential equation and the discrete one.
std::vector<double> exact_temperatures(const std::vector<double>& half_cells) {
  const double flow = (hot_face - cold_face) / (2 * std::reduce(half_cells.begin(), half_cells.end()));
  std::vector<double> temperatures;
  double upstream = 0;
  for (const double half_cell : half_cells) {
    temperatures.push_back(hot_face - flow * (upstream + half_cell));
    upstream += 2 * half_cell;
  }
  return temperatures;
}

}  // namespace

LinearSystem<double> furnace_wall(const Context& context, Index cells_per_edge) {
  const Index n = cells_per_edge;
  const std::vector<double> half_cell = half_cell_resistances(n);
  const std::vector<double> temperatures = exact_temperatures(half_cell);
  const RowLayout rows = RowLayout::even(context, n * n * n);
  std::vector<Index> offsets{0};
  std::vector<Index> columns;
  std::vector<double> values;
  DenseMatrix<double> rhs(rows, 1);
  DenseMatrix<double> exact(rows, 1);
  {
    const auto b = rhs.host_overwrite();
    const auto x = exact.host_overwrite();
    for (Index local = 0; local < rows.local_rows(); ++local) {
      const Index row = rows.first_row() + local;
      const Index i = row % n;
      const Index j = row / n % n;
      const Index k = row / (n * n);
      const auto couple = [&](bool is_inside, Index neighbour) {
        if (!is_inside) return 0.0;
        const double conductance = 1 / (half_cell[i] + half_cell[neighbour % n]);
        columns.push_back(neighbour);
        values.push_back(-conductance);
        return conductance;
      };
      const double to_hot_face = i == 0 ? 1 / half_cell[i] : 0;
      const double to_cold_face = i == n - 1 ? 1 / half_cell[i] : 0;
      double sum = to_hot_face + to_cold_face;
      sum += couple(k > 0, row - n * n);
      sum += couple(j > 0, row - n);
      sum += couple(i > 0, row - 1);
      const std::size_t diagonal = values.size();
      columns.push_back(row);
      values.push_back(0);
      sum += couple(i < n - 1, row + 1);
      sum += couple(j < n - 1, row + n);
      sum += couple(k < n - 1, row + n * n);
      values[diagonal] = sum;
      offsets.push_back(std::ssize(columns));
      b(local, 0) = to_hot_face * hot_face + to_cold_face * cold_face;
      x(local, 0) = temperatures[i];
    }
  }
  return {
      .matrix = SparseMatrix<double>::from_csr(rows, rows, offsets, columns, values),
      .rhs = std::move(rhs),
      .rhs_source = fmt::format("one face is held at {} K, and the other at {} K", hot_face, cold_face),
      .description = {fmt::format("steady heat conduction through a wall {} m thick, on {}³ finite volumes",
                                  wall_thickness, n),
                      fmt::format("{} layers of steel and mineral wool, which conduct {} and {} W/(m K)",
                                  furnace_wall_layers, steel_conductivity, wool_conductivity)},
      .exact_solution = std::move(exact)};
}

}  // namespace resolvent::cli
