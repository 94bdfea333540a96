#include "sparse/product/sparse_operator.hpp"

#include "core/launch.hpp"
#include "sparse/product/cpu_product.hpp"
#include "sparse/product/csr_product.hpp"
#include "sparse/product/packed_matrix.hpp"
#include "sparse/product/packed_product.hpp"
#include "sparse/product/panel_product.hpp"
#include "sparse/product/uneven_product.hpp"

namespace resolvent::detail {

namespace {

int panels_of(int columns, int width) { return static_cast<int>(ceil_div(columns, width)); }

/// With `waves` times the teams that fit at once, those that end early make room for others.
template <class Kernel>
int launch_product(Backend& backend, const Kernel& kernel, int waves, int width = 1) {
  const int teams = backend.teams(kernel.warps() * warp_size, waves * occupancy<Kernel>);
  launch_teams(backend, {teams, panels_of(kernel.vectors.y.count, width)}, kernel);
  return teams;
}

}  // namespace

template <class V>
SparseOperator<V>::SparseOperator(Backend& backend, const Csr<V>& matrix, const RowPlan& plan,
                                  Packed<V> packed, int max_columns)
    : Operator<V>(backend, matrix.rows),
      matrix_(matrix),
      plan_(plan),
      packed_(packed),
      piece_slots_(plan.pieces.size() > 0 ? matrix.entries / long_row : 0),
      piece_sums_(backend, piece_slots_ * max_columns) {}

template <class V>
int SparseOperator<V>::panel_width(int columns) const {
  if (columns <= 1) return 1;
  const Backend& backend = this->backend();
  Index widest = max_panel_width;
  if (packed_.slices == nullptr) {
    // Columns may be scattered. A miss in x then costs more than the entry's own bytes.
    widest = std::clamp<Index>(cached_vector_bytes / ((matrix_.cols + 1) * Index{sizeof(V)}), 1, widest);
  }
  const auto width = static_cast<int>(ceil_div(columns, ceil_div(columns, widest)));  // Panels are even.
  if (!backend.is_accelerator()) return width;
  // Where all columns together do not fill the device, they are quicker side by side.
  const bool fills_device =
      matrix_.rows * lanes_per_row() * columns >= Index{backend.max_teams()} * gpu_team_size;
  return fills_device ? width : 1;
}

template <class V>
Cost SparseOperator<V>::cost(int columns, int width) const {
  const double matrix_bytes =
      packed_.slices != nullptr ? static_cast<double>(packed_.bytes) : csr_bytes<V>(matrix_);
  return {static_cast<double>(matrix_.entries) * flops_per_multiply_add<V> * columns,
          matrix_bytes * panels_of(columns, width) +
              2.0 * static_cast<double>(matrix_.rows) * sizeof(V) * columns};
}

template <class V>
void SparseOperator<V>::apply(Columns<const V> x, Columns<V> y, StopFlags stopped) const {
  apply_with_dots(x, y, {}, stopped);
}

template <class V>
Partials<Dots<V>> SparseOperator<V>::apply_with_dots(Columns<const V> x, Columns<V> y, DotRequest<V> dots,
                                                     StopFlags stopped) const {
  return run(x, y, dots, stopped, {});
}

template <class V>
void SparseOperator<V>::apply_scaled(V alpha, Columns<const V> x, V beta, Columns<V> y) const {
  const bool adds = beta != V{};
  const Columns<const V> added{adds ? y.data : nullptr, adds ? y.stride : 0, y.count};
  run(x, y, {.u = added}, {}, {adds || alpha != V{1}, alpha, beta});
}

template <class V>
void SparseOperator<V>::sum_pieces(Columns<const V> x, Columns<V> piece_sums, StopFlags stopped,
                                   int width) const {
  Backend& backend = this->backend();
  const SumPieces<V> kernel{matrix_, plan_.pieces.data(), plan_.pieces.size(), x, piece_sums, stopped};
  const Grid grid{grid_of_tiles(backend, kernel.count * width * warp_size).teams,
                  panels_of(piece_sums.count, width)};
  if (width == 1) {
    launch_teams(backend, grid, kernel);
  } else {
    launch_teams(backend, grid, SumPanelPieces<V>{kernel, width});
  }
}

template <class V>
Partials<Dots<V>> SparseOperator<V>::run(Columns<const V> x, Columns<V> y, DotRequest<V> dots,
                                         StopFlags stopped, Scaling<V> scaling) const {
  Backend& backend = this->backend();
  const int width = panel_width(y.count);
  const Timed timed(backend, packed_.slices != nullptr ? "sparse product (packed)" : "sparse product (CSR)",
                    cost(y.count, width));
  const Columns<V> piece_sums{piece_sums_.data(), piece_slots_, y.count};
  if (has_pieces()) sum_pieces(x, piece_sums, stopped, width);

  const ProductVectors<V> vectors{x, y, piece_sums, dots, stopped, scaling};
  if (!backend.is_accelerator()) {
    return {dots.partials,
            multiply_on_cpu(static_cast<CpuBackend&>(backend), matrix_, packed_, width, vectors)};
  }
  // Pieces are a sign that the work is uneven. Partial sums have room for only two waves.
  const int waves = !has_pieces() ? 1 : dots.partials != nullptr ? 2 : 8;
  if (width > narrow_panel_width) {
    const PanelProduct<V, max_panel_width> kernel{matrix_, packed_, lanes_per_row(), width, vectors};
    return {dots.partials, launch_product(backend, kernel, waves, width)};
  }
  if (width > 1) {
    const PanelProduct<V, narrow_panel_width> kernel{matrix_, packed_, lanes_per_row(), width, vectors};
    return {dots.partials, launch_product(backend, kernel, waves, width)};
  }
  if (packed_.slices != nullptr) {
    return {dots.partials, launch_product(backend, PackedProduct<V>{{matrix_, packed_}, vectors}, 1)};
  }
  using Uneven = UnevenProduct<V>;
  const Index warps_at_once =
      Index{backend.teams(matrix_.rows * warp_size, Uneven::occupancy)} * gpu_team_size / warp_size;
  if (plan_.lanes_per_row == warp_size && !has_pieces() && matrix_.rows > warps_at_once &&
      matrix_.entries <= 2 * Uneven::short_row * matrix_.rows) {
    const Uneven kernel{matrix_, std::max(warps_at_once - matrix_.slices(), matrix_.slices()), vectors};
    return {dots.partials, launch_product(backend, kernel, 1)};
  }
  constexpr Index wide_row = 48;
  if (!has_pieces() && matrix_.entries >= wide_row * matrix_.rows * plan_.lanes_per_row) {
    const CsrProduct<V, true> kernel{matrix_, plan_.lanes_per_row, vectors};
    return {dots.partials, launch_product(backend, kernel, dots.partials != nullptr ? 2 : 16)};
  }
  return {dots.partials,
          launch_product(backend, CsrProduct<V, false>{matrix_, plan_.lanes_per_row, vectors}, waves)};
}

#define RV_INSTANTIATE(V) template class SparseOperator<V>;
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
