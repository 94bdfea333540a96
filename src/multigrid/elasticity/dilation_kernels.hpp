#pragma once

#include "multigrid/elasticity/dilation.hpp"
#include "sparse/for_each_row.hpp"
#include "vector/random.hpp"

namespace resolvent::detail {

/// A field, with Q and L times it. Each has one axis after another, with room for ghosts.
struct FieldAndImages {
  double* field;
  double* q;
  double* l;

  /// Each material has its own images, which lie a field's size apart.
  RV_KERNEL FieldAndImages in_material(int material, Index size) const {
    return {field, q + material * size, l + material * size};
  }
};

/// LOBPCG's iterate X, preconditioned residual W, and last step P.
using SearchSpace = Sums<FieldAndImages, 3>;

/// A random load, as large as the node is stiff.
struct RandomForce {
  Csr<double> laplacian;
  Uniform<double> uniform;

  RV_KERNEL double operator()(Index node) const {
    const Index diagonal = find_entry(laplacian, node, node, false);
    return (uniform(node) - 0.5) * std::sqrt(laplacian.values[diagonal]);
  }
};

/// (Q w)ᵢ = Σ Qᵢⱼ (wⱼ − wᵢ), and likewise for L, over the blocks of one material.
struct ApplyPencil {
  static constexpr int entries_per_lane = 2;
  using Sum = Sums<double, 6>;
  struct Loaded {
    SymmetricPart block;
    Sums<double, 3> difference;
  };

  Pattern graph;
  const SymmetricPart* q;
  int axes;
  Materials materials;
  int material;
  FieldAndImages w;

  RV_KERNEL static bool skips(Index /*node*/) { return false; }
  RV_KERNEL Loaded load(Index node, Index k) const {
    Loaded loaded{q[k], {}};
    if (materials.of(loaded.block) != material) loaded.block = {};
    RV_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const double* along = w.field + axis * graph.cols;
      if (axis < axes) loaded.difference[axis] = along[graph.columns[k]] - along[node];
    }
    return loaded;
  }
  RV_KERNEL static void add(Index /*node*/, Index /*k*/, const Loaded& loaded, Sum& sum) {
    const auto& [b, d] = loaded;
    sum[0] += b.xx * d[0] + b.xy * d[1] + b.xz * d[2];
    sum[1] += b.xy * d[0] + b.yy * d[1] + b.yz * d[2];
    sum[2] += b.xz * d[0] + b.yz * d[1] + b.zz * d[2];
    RV_UNROLL
    for (int axis = 0; axis < 3; ++axis) sum[3 + axis] += b.trace() * d[axis];
  }
  RV_KERNEL void finish(Index node, const Sum& sum) const {
    RV_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (axis >= axes) continue;
      w.q[axis * graph.cols + node] = sum[axis];
      w.l[axis * graph.cols + node] = sum[3 + axis];
    }
  }
};

/// The lower triangles of Q and L on the search space, row by row. The images are 0 at ghosts.
struct ProjectPencil {
  static constexpr int occupancy = 3;
  static constexpr int triangle = 6;
  using Sum = Sums<double, 2 * triangle>;
  SearchSpace space;

  RV_KERNEL static int place(int row, int column) { return row * (row + 1) / 2 + column; }

  RV_KERNEL void operator()(Index i, Sum& sum) const {
    RV_UNROLL
    for (int row = 0; row < 3; ++row) {
      RV_UNROLL
      for (int column = 0; column <= row; ++column) {
        sum[place(row, column)] += space[row].field[i] * space[column].q[i];
        sum[triangle + place(row, column)] += space[row].field[i] * space[column].l[i];
      }
    }
  }
};

/// P = y₁ W + y₂ P, and X = y₀ X + P. The residual Q X − θ L X, in which each material has its own θ, takes
/// the place of Q W.
struct AdvanceSearch {
  SearchSpace space;
  Index size;
  Materials materials;
  Sums<double, 3> y;
  Sums<double, 2> thetas;

  RV_KERNEL void operator()(Index i) const {
    const auto advance = [&](double* FieldAndImages::*part, Index at) {
      const double step = y[1] * (space[1].*part)[at] + y[2] * (space[2].*part)[at];
      (space[2].*part)[at] = step;
      return (space[0].*part)[at] = y[0] * (space[0].*part)[at] + step;
    };
    const auto residual = [&](int material) {
      const double image = advance(&FieldAndImages::q, i + material * size);
      return image - thetas[material] * advance(&FieldAndImages::l, i + material * size);
    };
    advance(&FieldAndImages::field, i);
    const double of_first = residual(0);
    space[1].q[i] = materials.count > 1 ? of_first + materials.stiff_weight * residual(1) : of_first;
  }
};

/// For each axis the sum of the coordinates; and the lower triangle of Xᵀ L X, with an axis to a column.
struct MeasureAxes {
  static constexpr int occupancy = 3;
  using Sum = Sums<double, 9>;
  FieldAndImages x;
  Index stride;
  int axes;

  RV_KERNEL static int place(int row, int column) { return 3 + ProjectPencil::place(row, column); }

  RV_KERNEL void operator()(Index node, Sum& sum) const {
    RV_UNROLL
    for (int row = 0; row < 3; ++row) {
      if (row >= axes) continue;
      const double coordinate = x.field[row * stride + node];
      sum[row] += coordinate;
      RV_UNROLL
      for (int column = 0; column <= row; ++column)
        sum[place(row, column)] += coordinate * x.l[column * stride + node];
    }
  }
};

}  // namespace resolvent::detail
