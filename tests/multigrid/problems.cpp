#include "multigrid/problems.hpp"

#include <map>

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
