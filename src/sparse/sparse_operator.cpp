#include "sparse/sparse_operator.hpp"

#include "core/launch.hpp"
#include "sparse/cpu_product.hpp"
#include "sparse/csr_product.hpp"
#include "sparse/packed_matrix.hpp"
#include "sparse/packed_product.hpp"

namespace resolvent::detail {

namespace {

/// With `waves` times the teams that fit at once, those that end early make room for others.
template <class Kernel>
int launch_product(Backend& backend, const Kernel& kernel, int waves) {
  const int teams = backend.teams(kernel.warps() * warp_size, waves * occupancy<Kernel>);
  launch_teams(backend, {teams, kernel.vectors.y.count}, kernel);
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
Cost SparseOperator<V>::cost(int columns) const {
  const double matrix_bytes =
      packed_.slices != nullptr ? static_cast<double>(packed_.bytes) : csr_bytes<V>(matrix_);
  return {static_cast<double>(matrix_.entries) * flops_per_multiply_add<V> * columns,
          matrix_bytes + 2.0 * static_cast<double>(matrix_.rows) * sizeof(V) * columns};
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
Partials<Dots<V>> SparseOperator<V>::run(Columns<const V> x, Columns<V> y, DotRequest<V> dots,
                                         StopFlags stopped, Scaling<V> scaling) const {
  Backend& backend = this->backend();
  const Timed timed(backend, packed_.slices != nullptr ? "sparse product (packed)" : "sparse product (CSR)",
                    cost(y.count));
  const Columns<V> piece_sums{piece_sums_.data(), piece_slots_, y.count};
  if (const Index pieces = plan_.pieces.size(); pieces > 0) {
    launch_teams(backend, {grid_of_tiles(backend, pieces * warp_size).teams, y.count},
                 SumPieces<V>{matrix_, plan_.pieces.data(), pieces, x, piece_sums, stopped});
  }

  const ProductVectors<V> vectors{x, y, piece_sums, dots, stopped, scaling};
  if (!backend.is_accelerator()) {
    return {dots.partials, multiply_on_cpu(static_cast<CpuBackend&>(backend), matrix_, packed_, vectors)};
  }
  if (packed_.slices != nullptr) {
    return {dots.partials, launch_product(backend, PackedProduct<V>{{matrix_, packed_}, vectors}, 1)};
  }
  // Long rows are a sign that the work is uneven. Partial sums have room for only two waves.
  const int waves = plan_.pieces.size() == 0 ? 1 : dots.partials != nullptr ? 2 : 8;
  return {dots.partials,
          launch_product(backend, CsrProduct<V>{matrix_, plan_.lanes_per_row, vectors}, waves)};
}

#define RV_INSTANTIATE(V) template class SparseOperator<V>;
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
