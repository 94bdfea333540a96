#include "multigrid/problems.hpp"

#include <map>
#include <random>

namespace resolvent::testing {

namespace {

using RowMaps = std::vector<std::map<LocalIndex, double>>;

HostMatrix<double> from_maps(const RowMaps& rows) {
  HostMatrix<double> matrix{{std::ssize(rows)}};
  for (const auto& row : rows) {
    for (const auto& [column, value] : row) {
      matrix.columns.push_back(column);
      matrix.values.push_back(value);
    }
    matrix.offsets.push_back(matrix.entries());
  }
  return matrix;
}

using Place = std::array<int, 3>;

/// The free nodes, in the order of their numbers.
std::vector<Place> nodes_of(const Solid& solid) {
  std::vector<Place> nodes;
  for (int z = 0; z <= (solid.axes() == 3 ? solid.cells[2] : 0); ++z) {
    for (int y = 0; y <= solid.cells[1]; ++y) {
      for (int x = solid.floats ? 0 : 1; x <= solid.cells[0]; ++x) nodes.push_back({x, y, z});
    }
  }
  std::mt19937 random(1);
  for (std::size_t k = 1; solid.shuffles && k < nodes.size(); ++k)
    std::swap(nodes[k], nodes[random() % (k + 1)]);
  return nodes;
}

/// ∫ ∂ᵢφ ∂ⱼψ over a unit cell. Bit k of a shape function's number is its corner's place along axis k.
double integral_of_slopes(int axes, int phi, int i, int psi, int j) {
  double product = 1;
  for (int axis = 0; axis < axes; ++axis) {
    const int left = 2 * (phi >> axis & 1) - 1;
    const int right = 2 * (psi >> axis & 1) - 1;
    product *= axis == i && axis == j ? left * right
               : axis == i            ? left / 2.0
               : axis == j            ? right / 2.0
                                      : (3 + left * right) / 12.0;
  }
  return product;
}

/// Between axis i at one corner of a unit cell and axis j at another.
double cell_stiffness(const Solid& solid, int one, int i, int other, int j) {
  const int axes = solid.axes();
  const double lambda = 2 * solid.poisson / (1 - 2 * solid.poisson);
  double entry =
      lambda * integral_of_slopes(axes, one, i, other, j) + integral_of_slopes(axes, one, j, other, i);
  for (int k = 0; i == j && k < axes; ++k) entry += integral_of_slopes(axes, one, k, other, k);
  return entry;
}

}  // namespace

HostMatrix<double> Diffusion::matrix() const {
  RowMaps rows(static_cast<std::size_t>(width) * width);
  for (int cell = 0; cell < width * width; ++cell) {
    const std::array place{cell % width, cell / width};
    for (const int axis : {0, 1}) {
      const double carried = axis == 0 ? wind : 0;
      rows[cell][cell] += carried + (place[axis] == 0 || place[axis] == width - 1 ? wall : 0);
      if (place[axis] == width - 1) continue;
      const int next = cell + (axis == 0 ? 1 : width);
      const double k = conductance(place[0], place[1], axis);
      rows[cell][cell] += k;
      rows[next][next] += k;
      rows[cell][next] -= k;
      rows[next][cell] -= k + carried;
    }
  }
  return from_maps(rows);
}

HostMatrix<double> Truss::matrix() const {
  RowMaps rows(static_cast<std::size_t>(2) * width * height);
  for (int node = 0; node < width * height; ++node) {
    const int x = node % width;
    const int y = node / width;
    for (const int axis : {0, 1}) rows[2 * node + axis][2 * node + axis] += x == 0 ? 1 : 0;
    for (const std::array bar : {std::array{1, 0}, {0, 1}, {1, 1}, {1, -1}}) {
      if (x + bar[0] >= width || y + bar[1] >= height || y + bar[1] < 0) continue;
      const std::array ends{node, node + bar[0] + bar[1] * width};
      for (int i = 0; i < 4; ++i) {
        for (int j = 0; j < 4; ++j) {
          const int sign = i / 2 == j / 2 ? 1 : -1;
          rows[2 * ends[i / 2] + i % 2][2 * ends[j / 2] + j % 2] += sign * bar[i % 2] * bar[j % 2];
        }
      }
    }
  }
  return from_maps(rows);
}

DenseMatrix<double> Truss::coordinates(const Context& context) const {
  DenseMatrix<double> places(context, Index{width} * height, 2);
  const auto entries = places.host_overwrite();
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      entries(x + y * width, 0) = 1000 + x;
      entries(x + y * width, 1) = y;
    }
  }
  return places;
}

HostMatrix<double> Solid::matrix() const {
  const std::vector<Place> nodes = nodes_of(*this);
  std::map<Place, int> numbers;
  for (const Place& node : nodes) numbers.emplace(node, static_cast<int>(numbers.size()));
  const int d = axes();
  const Solid soft{.cells = cells, .poisson = soft_poisson};
  RowMaps rows(d * nodes.size());
  for (const Place& top : nodes) {
    if (top[0] == 0 || top[1] == 0 || (d == 3 && top[2] == 0)) continue;
    const auto corner = [&](int bits) {
      return numbers.find(
          {top[0] - 1 + (bits & 1), top[1] - 1 + (bits >> 1 & 1), d == 3 ? top[2] - 1 + (bits >> 2) : 0});
    };
    const bool is_in_soft = is_soft(top[0] - 1, top[1] - 1);
    const double modulus = (is_in_soft ? 5e-5 : 1) * (1.5 + std::sin(top[0] * top[0] + 3 * top[1]));
    for (int row = 0; row < d << d; ++row) {
      for (int col = 0; col < d << d; ++col) {
        const auto one = corner(row / d);
        const auto other = corner(col / d);
        if (one == numbers.end() || other == numbers.end()) continue;
        rows[d * one->second + row % d][d * other->second + col % d] +=
            modulus * cell_stiffness(is_in_soft ? soft : *this, row / d, row % d, col / d, col % d);
      }
    }
  }
  return from_maps(rows);
}

DenseMatrix<double> Solid::coordinates(const Context& context) const {
  const std::vector<Place> nodes = nodes_of(*this);
  DenseMatrix<double> places(context, std::ssize(nodes), axes());
  const auto entries = places.host_overwrite();
  for (Index node = 0; node < std::ssize(nodes); ++node) {
    for (int axis = 0; axis < axes(); ++axis) entries(node, axis) = nodes[node][axis];
  }
  return places;
}

HostMatrix<double> with_mean_motion_held(const Solid& solid, double modulus) {
  const HostMatrix<double> stiffness = solid.matrix();
  const std::vector<Place> nodes = nodes_of(solid);
  const int d = solid.axes();
  const auto size = static_cast<LocalIndex>(stiffness.rows());
  RowMaps rows(size + d * (d + 1) / 2);
  stiffness.for_each_entry(
      [&](Index row, Index k) { rows[row][stiffness.columns[k]] = modulus * stiffness.values[k]; });
  for (LocalIndex row = 0; row < size; ++row) {
    const auto couple = [&](int mode, double value) {
      rows[row][size + mode] = rows[size + mode][row] = 1e-3 * value;
    };
    const int axis = row % d;
    couple(axis, 1);
    for (int from = 0; from < d * (d - 1) / 2; ++from) {
      const int to = (from + 1) % d;
      if (axis == from) couple(d + from, -nodes[row / d][to]);
      if (axis == to) couple(d + from, nodes[row / d][from]);
    }
  }
  return from_maps(rows);
}

DenseMatrix<double> translations(const Context& context, Index rows, int axes) {
  DenseMatrix<double> vectors(context, rows, axes);
  const auto entries = vectors.host_overwrite();
  for (Index row = 0; row < rows; ++row) {
    for (int axis = 0; axis < axes; ++axis) entries(row, axis) = row % axes == axis ? 1 : 0;
  }
  return vectors;
}

HostMatrix<double> without_zeros(const HostMatrix<double>& matrix) {
  RowMaps rows(matrix.rows());
  matrix.for_each_entry([&](Index row, Index k) {
    if (std::abs(matrix.values[k]) > 1e-14) rows[row][matrix.columns[k]] = matrix.values[k];
  });
  return from_maps(rows);
}

HostMatrix<double> bilinear_diffusion(int width, double across, double angle) {
  const double c = std::cos(angle);
  const double s = std::sin(angle);
  const auto stiffness = [](int step) { return step == 0 ? 2.0 : -1.0; };
  const auto mass = [](int step) { return (step == 0 ? 4.0 : 1.0) / 6; };
  HostMatrix<double> a{{Index{width} * width}};
  for (int node = 0; node < width * width; ++node) {
    for (int neighbour = 0; neighbour < 9; ++neighbour) {
      const int dx = neighbour % 3 - 1;
      const int dy = neighbour / 3 - 1;
      const int x = node % width + dx;
      const int y = node / width + dy;
      if (x < 0 || x >= width || y < 0 || y >= width) continue;
      a.columns.push_back(y * width + x);
      a.values.push_back((c * c + across * s * s) * stiffness(dx) * mass(dy) +
                         (s * s + across * c * c) * mass(dx) * stiffness(dy) -
                         (1 - across) * c * s * dx * dy / 2);
    }
    a.offsets.push_back(a.entries());
  }
  return a;
}

HostMatrix<double> with_mean_constraint(const HostMatrix<double>& matrix) {
  const auto last = static_cast<LocalIndex>(matrix.rows());
  HostMatrix<double> a{{last + 1}};
  for (Index row = 0; row < last; ++row) {
    for (Index k = matrix.offsets[row]; k < matrix.offsets[row + 1]; ++k) {
      a.columns.push_back(matrix.columns[k]);
      a.values.push_back(matrix.values[k]);
    }
    a.columns.push_back(last);
    a.values.push_back(1);
    a.offsets.push_back(a.entries());
  }
  for (LocalIndex column = 0; column < last; ++column) a.columns.push_back(column);
  a.values.resize(a.columns.size(), 1);
  a.offsets.push_back(a.entries());
  return a;
}

HostMatrix<double> in_units(const HostMatrix<double>& matrix, const std::function<double(Index)>& unit) {
  return scaled_entries<double>(matrix, [&](Index row, Index col) { return unit(row) * unit(col); });
}

double scattered_unit(Index row) { return std::pow(100.0, std::sin(static_cast<double>(row * row))); }

}  // namespace resolvent::testing
