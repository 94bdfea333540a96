#pragma once

// GMRES's sweeps over its basis on the CPU. A GPU's thread takes one entry of every vector. Here that would
// be more streams than a core follows, and would not vectorise. So a thread takes a tile of rows, which stays
// in its cache, and passes over it with a few vectors at a time.

#include <array>

#include "backend/cpu/team.hpp"
#include "krylov/methods/gmres_kernels.hpp"

namespace resolvent::detail::gmres {

template <class V>
inline constexpr int tile_rows = 8192 / sizeof(V);

/// `visit(first row, rows)` for each tile of the team's share.
template <class V, class Visit>
void for_each_tile(cpu::Team team, Index rows, Order order, Visit visit) {
  const auto boundary = [&](int index) { return ceil_div(rows, tile_rows<V>) * index / team.count(); };
  const Index begin = boundary(team.index());
  const Index end = boundary(team.index() + 1);
  for (Index tile = begin; tile < end; ++tile) {
    const Index first = (order == Order::forward ? tile : begin + end - 1 - tile) * tile_rows<V>;
    visit(first, static_cast<int>(std::min<Index>(tile_rows<V>, rows - first)));
  }
}

/// `visit(first vector, width)` for bundles of 4, 2 and 1 that make up `count` vectors. A width is a
/// constant.
template <class Visit>
void for_each_bundle(int count, Visit visit) {
  int first = 0;
  for (; first + 4 <= count; first += 4) visit(first, std::integral_constant<int, 4>{});
  if ((count & 2) != 0) visit(first, std::integral_constant<int, 2>{});
  if ((count & 1) != 0) visit(count - 1, std::integral_constant<int, 1>{});
}

/// Σ weights[k] uₖ over the first `count` vectors, for a tile. It adds in the order of Cycle::combine.
template <class V>
void combine_tile(const Cycle<V>& cycle, const V* weights, int count, const V* entries, int rows, V* sums) {
  const Index spacing = cycle.spacing();
  std::fill_n(sums, rows, V{});
  for_each_bundle(count, [&](int first, auto width) {
    std::array<V, width> own_weights;
    std::copy_n(weights + first, width(), own_weights.begin());
    const V* bundle = entries + first * spacing;
#pragma omp simd
    for (int row = 0; row < rows; ++row) {
      V sum = sums[row];
      for (int k = 0; k < width; ++k) sum += own_weights[k] * bundle[row + k * spacing];
      sums[row] = sum;
    }
  });
}

/// Each of these does the work of the kernel that it holds.
template <class Kernel>
struct ByTiles;

template <class V>
struct ByTiles<Project<V>> {
  using W = Wide<V>;
  static constexpr int lanes = 32 / sizeof(W);  ///< Independent sums, which fill a vector register.

  Project<V> kernel;

  void operator()(cpu::Team team) const {
    const Cycle<V>& cycle = kernel.cycle;
    if (!cycle.states[team.column()].running()) return;
    const V* newest = cycle.vector(kernel.j, team.column());
    typename Project<V>::Sum sums;
    for_each_tile<V>(team, cycle.rows, Order::forward, [&](Index row, int rows) {
      for_each_bundle(std::min(kernel.j + 1 - kernel.first, Project<V>::group), [&](int first, auto width) {
        add_dots<width>(cycle.vector(kernel.first + first, team.column()) + row, newest + row, rows,
                        &sums[2 * first]);
      });
    });
    kernel.partials.store(team, sums);
  }

  template <int Width>
  void add_dots(const V* bundle, const V* newest, int rows, W* sums) const {
    const Index spacing = kernel.cycle.spacing();
    std::array<std::array<W, lanes>, Width> with_w{};
    std::array<std::array<W, lanes>, Width> with_u{};
    const auto add = [&](int k, int row, int lane) {
      const W entry = conj(widen(bundle[row + k * spacing]));
      with_w[k][lane] += entry * widen(newest[row + spacing]);
      with_u[k][lane] += entry * widen(newest[row]);
    };
    int row = 0;
    for (; row + lanes <= rows; row += lanes) {
      for (int k = 0; k < Width; ++k) {
#pragma omp simd
        for (int lane = 0; lane < lanes; ++lane) add(k, row + lane, lane);
      }
    }
    for (int k = 0; k < Width; ++k) {
      for (int lane = 0; lane < lanes; ++lane) {
        if (row + lane < rows) add(k, row + lane, lane);
        sums[2 * k] += with_w[k][lane];
        sums[2 * k + 1] += with_u[k][lane];
      }
    }
  }
};

template <class V>
struct ByTiles<Orthogonalise<V>> {
  Orthogonalise<V> kernel;

  void operator()(cpu::Team team) const {
    const Cycle<V>& cycle = kernel.cycle;
    const int column = team.column();
    if (!cycle.states[column].running()) return;
    std::array<V, tile_rows<V>> tile;
    double square = 0;
    for_each_tile<V>(team, cycle.rows, Order::backward, [&](Index first, int rows) {
      combine_tile(cycle, cycle.arrays(column).weights, kernel.j + 2, cycle.vector(0, column) + first, rows,
                   tile.data());
      std::copy_n(tile.begin(), rows, cycle.vector(kernel.j + 1, column) + first);
      const cpu::Team alone(0, 1, column);
      square += alone.reduce<double>(rows, [&](Index i, double& sum) { sum += abs_squared(widen(tile[i])); });
      if (kernel.m.divisors == nullptr) return;
      alone.generate(rows, kernel.preconditioned[column] + first,
                     [&](Index i) { return tile[i] / kernel.m.divisors[first + i]; });
    });
    kernel.partials.store(team, square);
  }
};

template <class V>
struct ByTiles<FormSolution<V>> {
  FormSolution<V> kernel;

  void operator()(cpu::Team team) const {
    const Cycle<V>& cycle = kernel.cycle;
    const int column = team.column();
    const auto count = static_cast<int>(cycle.states[column].iterations);
    for_each_tile<V>(team, cycle.rows, Order::forward, [&](Index first, int rows) {
      combine_tile(cycle, cycle.arrays(column).weights, count, cycle.vector(kernel.first, column) + first,
                   rows, cycle.vector(cycle.length, column) + first);
    });
  }
};

}  // namespace resolvent::detail::gmres
