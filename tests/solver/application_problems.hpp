#pragma once

// Eddy currents and a reservoir's Newton step, on cubes of cells.

#include <array>
#include <cmath>
#include <functional>
#include <map>

#include "solver/solving.hpp"

namespace resolvent::testing {

using EntriesByRow = std::vector<std::map<Index, std::complex<double>>>;

template <class T>
HostMatrix<T> host_matrix_of(const EntriesByRow& rows, Index cols) {
  HostMatrix<T> matrix{{cols}};
  for (const auto& row : rows) {
    for (const auto& [col, value] : row) {
      matrix.columns.push_back(static_cast<LocalIndex>(col));
      matrix.values.push_back(scalar<T>(value.real(), value.imag()));
    }
    matrix.offsets.push_back(matrix.entries());
  }
  return matrix;
}

template <class T>
std::vector<T> rounded_product(const HostMatrix<T>& a, const std::vector<T>& x) {
  std::vector<T> b;
  for (const Exact entry : a.times(x))
    b.push_back(scalar<T>(static_cast<double>(entry.real()), static_cast<double>(entry.imag())));
  return b;
}

/// ‖found − right‖ / ‖right‖, over every so many entries.
template <class T>
double relative_error(const std::vector<T>& found, const std::vector<T>& right, std::size_t first = 0,
                      std::size_t step = 1) {
  long double error = 0;
  long double size = 0;
  for (std::size_t i = first; i < right.size(); i += step) {
    error += std::norm(exact(found[i]) - exact(right[i]));
    size += std::norm(exact(right[i]));
  }
  return static_cast<double>(std::sqrt(error / size));
}

/// curl ν curl + σ on Yee's grid in the unit cube, with a core of another material.
class EddyCurrents {
 public:
  struct Material {
    double reluctivity = 1;
    std::complex<double> conductivity = 1;
  };
  struct Settings {
    int cells = 8;
    Material outside{};
    Material core{};
    bool has_fixed_walls = true;
  };

  explicit EddyCurrents(const Settings& settings) : settings_(settings) {
    const int side = settings.cells + 1;
    for (int i = 0; i < side * side * side; ++i)
      points_.push_back({i % side, i / side % side, i / side / side});
    for (const Point& from : points_) {
      for (int axis = 0; axis < 3; ++axis) {
        if (from[axis] < settings.cells) edges_.emplace(Edge{from, axis}, std::ssize(edges_));
      }
    }
  }

  Index edges() const { return std::ssize(edges_); }
  Index vertices() const { return std::ssize(points_); }

  template <class T>
  HostMatrix<T> matrix() const {
    const double h = 1.0 / settings_.cells;
    EntriesByRow rows(edges());
    for (const auto& [edge, row] : edges_) {
      const auto& [from, axis] = edge;
      rows[row][row] += is_fixed(edge) ? 1 : material_between(from, next(from, axis)).conductivity * h;
      const int across = (axis + 1) % 3;
      if (from[across] == settings_.cells) continue;
      Point below = from;
      --below[(axis + 2) % 3];
      const double reluctivity = material_between(below, {from[0] + 1, from[1] + 1, from[2] + 1}).reluctivity;
      const std::array<std::pair<Edge, int>, 4> face{{{edge, 1},
                                                      {{next(from, axis), across}, 1},
                                                      {{next(from, across), axis}, -1},
                                                      {{from, across}, -1}}};
      for (const auto& [one, sign] : face) {
        for (const auto& [other, other_sign] : face) {
          if (!is_fixed(one) && !is_fixed(other))
            rows[edges_.at(one)][edges_.at(other)] += sign * other_sign * reluctivity / h;
        }
      }
    }
    return host_matrix_of<T>(rows, edges());
  }

  template <class T>
  HostMatrix<T> gradient() const {
    const auto vertex = [side = Index{settings_.cells + 1}](Point p) {
      return p[0] + side * (p[1] + side * p[2]);
    };
    EntriesByRow rows(edges());
    for (const auto& [edge, row] : edges_)
      rows[row] = {{vertex(edge.first), -1}, {vertex(next(edge.first, edge.second)), 1}};
    return host_matrix_of<T>(rows, vertices());
  }

  template <class T>
  DenseMatrix<T> coordinates(const RowLayout& layout) const {
    DenseMatrix<T> own(layout, 3);
    for (int axis = 0; axis < 3; ++axis) {
      const auto column = own.column(axis).host_overwrite();
      for (Index i = 0; i < layout.local_rows(); ++i)
        column.data()[i] = scalar<T>(1.0 * points_[layout.first_row() + i][axis] / settings_.cells);
    }
    return own;
  }

 private:
  using Point = std::array<int, 3>;
  using Edge = std::pair<Point, int>;

  static Point next(Point point, int axis) {
    ++point[axis];
    return point;
  }

  bool is_fixed(const Edge& edge) const {
    const auto is_on_wall = [&](int turn) {
      return edge.first[(edge.second + turn) % 3] % settings_.cells == 0;
    };
    return settings_.has_fixed_walls && (is_on_wall(1) || is_on_wall(2));
  }

  /// The core, if both corners are in it or on its surface.
  const Material& material_between(const Point& low, const Point& high) const {
    const auto is_inside = [&](int place) {
      return 4 * place >= settings_.cells && 4 * place <= 3 * settings_.cells;
    };
    return std::ranges::all_of(low, is_inside) && std::ranges::all_of(high, is_inside) ? settings_.core
                                                                                       : settings_.outside;
  }

  Settings settings_;
  std::vector<Point> points_;
  std::map<Edge, Index> edges_;
};

/// The Jacobian of upwinded flow in SI units, with a pressure and all but one of the saturations in each
/// cell.
struct Reservoir {
  int width = 8;
  int phases = 2;
  int pressure_index = 0;
  double time_step = 1e6;
  /// Of each equation, by its cell and its phase.
  std::function<double(Index, int)> scale = [](Index /*cell*/, int /*phase*/) { return 1.0; };

  Index cells() const { return Index{width} * width * width; }

  template <class T>
  HostMatrix<T> matrix() const {
    const std::vector<double> noise = random_values<double>(cells(), 7);
    const auto share = [&](Index cell, int phase) {
      const Index row = cell / width;
      return (1 + 0.5 * std::sin(static_cast<double>(row + phase))) / phases;
    };
    EntriesByRow rows(cells() * phases);
    const auto by_pressure = [&](Index cell, int phase, Index of, double value) {
      rows[cell * phases + phase][of * phases + pressure_index] += scale(cell, phase) * value;
    };
    // The last phase fills what the others leave.
    const auto by_saturation = [&](Index cell, int phase, Index of, double value) {
      for (int own = 0; own < phases - 1; ++own) {
        const int sign = phase == phases - 1 ? -1 : static_cast<int>(phase == own);
        if (sign != 0)
          rows[cell * phases + phase][of * phases + (pressure_index + 1 + own) % phases] +=
              scale(cell, phase) * sign * value;
      }
    };
    for (Index cell = 0; cell < cells(); ++cell) {
      for (int phase = 0; phase < phases; ++phase) {
        const double viscosity = 1e-3 * (1 + 3 * phase);
        const double storage = 2 / time_step;
        by_pressure(cell, phase, cell, 1e-9 * storage + (cell % width == 0 ? 1e-13 / viscosity : 0));
        by_saturation(cell, phase, cell, storage);
        for (Index stride = 1; stride < cells(); stride *= width) {
          if (cell / stride % width == width - 1) continue;
          const Index downwind = cell + stride;
          const double conductance = 1e-13 * std::exp(noise[cell] + noise[downwind]) / viscosity;
          const double drop = stride == 1 ? 1e5 : 1e4;
          for (const auto& [row, sign] : {std::pair(cell, 1), std::pair(downwind, -1)}) {
            by_pressure(row, phase, cell, sign * conductance * std::pow(share(cell, phase), 2));
            by_pressure(row, phase, downwind, -sign * conductance * std::pow(share(cell, phase), 2));
            by_saturation(row, phase, cell, sign * conductance * 2 * share(cell, phase) * drop);
          }
        }
      }
    }
    return host_matrix_of<T>(rows, cells() * phases);
  }

  /// Changes of about a bar, and of a tenth in the saturations.
  template <class T>
  std::vector<T> solution() const {
    std::vector<T> x = random_values<T>(cells() * phases, 3);
    for (int i = 0; T & entry : x) entry *= scalar<T>(i++ % phases == pressure_index ? 1e5 : 0.1);
    return x;
  }
};

}  // namespace resolvent::testing
