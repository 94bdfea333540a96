#pragma once

// Flow on a staggered grid (the marker-and-cell scheme) in the unit square, with a known solution.

#include <cmath>
#include <map>
#include <vector>

#include "resolvent/field.hpp"
#include "resolvent/sparse_matrix.hpp"

namespace resolvent::testing {

struct Flow {
  Index side = 8;
  double viscosity = 1;
  double resistance = 0;            ///< Of a porous medium, or the reciprocal of a time step.
  double wind = 0;                  ///< Along x.
  double stabilisation = 0;         ///< The weight of a Laplacian on the pressure.
  double constraint_sign = 1;       ///< With 1 the matrix is symmetric, but for the wind.
  bool is_enclosed = false;         ///< Else the fluid leaves on two sides.
  bool is_interleaved = false;      ///< Each cell's u, v and p lie together. Else each field does.
  bool keeps_wall_columns = false;  ///< The divergence has the velocities on the walls.
  double wall_penalty = 0;          ///< With one, the gradient has them too.
};

/// Each cell has its pressure, and the velocities on its upper faces. One on a wall has a row of the
/// identity.
class SaddlePoint {
 public:
  explicit SaddlePoint(const Flow& flow) : flow_(flow), cells_(flow.side * flow.side), rows_(3 * cells_) {
    for (Index cell = 0; cell < cells_; ++cell) {
      for (const int axis : {0, 1}) add_face(cell, axis);
    }
  }

  Index size() const { return 3 * cells_; }
  const std::map<Index, double>& row(Index index) const { return rows_[index]; }
  /// The components are u, v and p.
  Index unknown(Index cell, int component) const {
    return flow_.is_interleaved ? 3 * cell + component : component * cells_ + cell;
  }

  /// The layout's own unknowns of these components.
  Field field(std::string name, std::initializer_list<int> components, const RowLayout& layout) const {
    Field made{std::move(name), {}};
    for (Index row = layout.first_row(); row < layout.first_row() + layout.local_rows(); ++row) {
      for (const int component : components) {
        if ((flow_.is_interleaved ? row % 3 : row / cells_) == component) made.unknowns.push_back(row);
      }
    }
    return made;
  }

  /// Its pressure has a mean of zero.
  std::vector<double> solution() const {
    std::vector<double> x(size());
    for (Index cell = 0; cell < cells_; ++cell) {
      const double from_middle = static_cast<double>(2 * cell + 1 - cells_) / static_cast<double>(cells_);
      x[unknown(cell, 0)] = std::sin(static_cast<double>(cell));
      x[unknown(cell, 1)] = 1 + std::cos(3 * from_middle);
      x[unknown(cell, 2)] = from_middle + std::sin(40 * from_middle);
    }
    return x;
  }

  /// The layout's own rows. A complex matrix has a phase on each unknown, and stays Hermitian if it was.
  template <class T>
  SparseMatrix<T> matrix(const RowLayout& layout, double twist = 0) const {
    std::vector<Index> offsets{0};
    std::vector<Index> columns;
    std::vector<T> values;
    for (Index row = layout.first_row(); row < layout.first_row() + layout.local_rows(); ++row) {
      for (const auto& [col, value] : rows_[row]) {
        columns.push_back(col);
        if constexpr (std::is_floating_point_v<T>) {
          values.push_back(static_cast<T>(value));
        } else {
          values.push_back(static_cast<T>(value * std::polar(1.0, twist * (std::sin(row) - std::sin(col)))));
        }
      }
      offsets.push_back(std::ssize(columns));
    }
    return SparseMatrix<T>::from_csr(layout, layout, offsets, columns, values);
  }

 private:
  Index stride(int axis) const { return axis == 0 ? 1 : flow_.side; }
  Index place(Index cell, int axis) const { return cell / stride(axis) % flow_.side; }
  bool is_last(Index cell, int axis) const { return place(cell, axis) == flow_.side - 1; }

  void add_face(Index cell, int axis) {
    const Index own = unknown(cell, axis);
    const double h = 1 / static_cast<double>(flow_.side);
    if (flow_.is_enclosed && is_last(cell, axis)) {
      const Index pressure = unknown(cell, 2);
      rows_[own][own] = 1 + flow_.wall_penalty;
      if (flow_.keeps_wall_columns) rows_[pressure][own] = -flow_.constraint_sign * h;
      if (flow_.wall_penalty > 0) couple(own, pressure, -h);
      return;
    }
    rows_[own][own] = 4 * flow_.viscosity + h * flow_.wind + h * h * flow_.resistance;
    for (const int along : {0, 1}) {
      if (place(cell, along) > 0)
        rows_[own][unknown(cell - stride(along), axis)] =
            -flow_.viscosity - (along == 0 ? h * flow_.wind : 0);
      if (is_last(cell, along)) {
        if (!flow_.is_enclosed) rows_[own][own] -= flow_.viscosity;
      } else if (!flow_.is_enclosed || !is_last(cell + stride(along), axis)) {
        rows_[own][unknown(cell + stride(along), axis)] = -flow_.viscosity;
      }
    }
    const Index below = unknown(cell, 2);
    couple(own, below, -h);
    const double weight = flow_.constraint_sign * flow_.stabilisation * h * h;
    if (weight != 0) rows_[below][below] -= weight;
    if (is_last(cell, axis)) return;
    const Index above = unknown(cell + stride(axis), 2);
    couple(own, above, h);
    if (weight == 0) return;
    rows_[above][above] -= weight;
    rows_[below][above] = rows_[above][below] = weight;
  }

  void couple(Index velocity, Index pressure, double value) {
    rows_[velocity][pressure] = value;
    rows_[pressure][velocity] = flow_.constraint_sign * value;
  }

  Flow flow_;
  Index cells_;
  std::vector<std::map<Index, double>> rows_;
};

}  // namespace resolvent::testing
