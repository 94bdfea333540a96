#include "multigrid/coarsest.hpp"

#include <algorithm>
#include <numeric>

#include "core/launch.hpp"
#include "distributed/halo_plan.hpp"
#include "multigrid/coarsest_kernels.hpp"
#include "precondition/pbjacobi.hpp"

namespace resolvent::detail {

template <class V, class L>
CoarsestInverse<V, L>::CoarsestInverse(Backend& backend, Index rows)
    : backend_(backend),
      rows_(rows),
      size_(ceil_div(rows, pivots_per_panel) * pivots_per_panel),
      inverse_(backend, size_ * size_) {}

template <class V, class L>
void CoarsestInverse<V, L>::set_values(const Csr<V>& matrix, double shift, bool pins_null_vectors) {
  const Timed timed(backend_, "gamg coarsest inverse");
  invert(matrix, shift, nullptr);
  if (!pins_null_vectors || rows_ == 0) return;
  const std::vector<int> is_pinned = choose_pins(shift);
  if (std::ranges::count(is_pinned, 1) > 0) invert(matrix, shift, uploaded(backend_, is_pinned).data());
}

/// The inverse times the shift σ has the eigenvalues σ / (σ + λ), so it is nearly the projector onto the null
/// space. Each pivot of its Cholesky factorisation is the unknown that the remaining null vectors move most,
/// and the squared norm of that column of the factor is their eigenvalue.
template <class V, class L>
std::vector<int> CoarsestInverse<V, L>::choose_pins(double shift) const {
  using W = Wide<V>;
  // Under a cycle in lower precision, the shift is far above the matrix's own rounding errors.
  constexpr double least_of_a_null_vector = std::is_same_v<V, L> ? 0.5 : 0.97;
  const Buffer<double> moduli(backend_, rows_);
  generate(backend_, rows_, moduli.data(), DiagonalModuli<W>{{inverse_.data(), static_cast<int>(size_)}});
  std::vector<double> diagonal = downloaded(backend_, moduli.data(), rows_);
  std::vector<int> is_pinned(size_);
  std::vector<std::pair<Index, std::vector<W>>> eliminated;
  while (shift * std::accumulate(diagonal.begin(), diagonal.end(), 0.0) > least_of_a_null_vector) {
    const Index pivot = std::ranges::max_element(diagonal) - diagonal.begin();
    std::vector<W> row = downloaded(backend_, inverse_.data() + pivot * size_, rows_);
    for (const auto& [place, before] : eliminated) {
      const W multiplier = conj(before[pivot]) / before[place];
      for (Index j = 0; j < rows_; ++j) row[j] -= multiplier * before[j];
    }
    double eigenvalue = 0;
    for (Index j = 0; j < rows_; ++j) {
      const double share = abs_squared(row[j]) / modulus(row[pivot]);
      eigenvalue += shift * share;
      diagonal[j] = j == pivot ? 0 : std::fmax(diagonal[j] - share, 0);
    }
    if (!(eigenvalue > least_of_a_null_vector)) break;
    is_pinned[pivot] = 1;
    eliminated.emplace_back(pivot, std::move(row));
  }
  return is_pinned;
}

template <class V, class L>
void CoarsestInverse<V, L>::invert(const Csr<V>& matrix, double shift, const int* is_pinned) {
  using W = Wide<V>;
  const auto size = static_cast<int>(size_);
  const Buffer<W> panels(backend_, 2 * pivots_per_panel * size_);
  const Buffer<double> diagonal(backend_, size);
  const Square<W> a{inverse_.data(), size};
  const Square<W> upper{panels.data(), size};
  const Square<W> lower{panels.data() + pivots_per_panel * size_, size};

  inverse_.zero();
  for_each(backend_, size, SpreadRows<V>{matrix, shift, is_pinned, a, diagonal.data()});
  for (int first = 0; first < size; first += pivots_per_panel) {
    for_each_warp(backend_, size / pivots_per_panel, SolvePanel<W>{a, diagonal.data(), first, upper, lower});
    for_each(backend_, inverse_.size(), EliminatePanel<W>{a, first, upper, lower});
  }
}

template <class V, class L>
void CoarsestInverse<V, L>::find_adjoint() {
  if (adjoint_.size() != inverse_.size()) adjoint_ = Buffer<Wide<V>>(backend_, inverse_.size());
  generate(backend_, adjoint_.size(), adjoint_.data(),
           AdjointOfBlocks<Wide<V>>{size_, static_cast<int>(size_), inverse_.data()});
}

template <class V, class L>
void CoarsestInverse<V, L>::apply(Columns<const L> b, Columns<L> x, StopFlags stopped,
                                  bool as_adjoint) const {
  launch_teams(
      backend_, {grid_of_tiles(backend_, rows_ * warp_size).teams, b.count},
      MultiplyByInverse<L>{
          rows_, {(as_adjoint ? adjoint_ : inverse_).data(), static_cast<int>(size_)}, b, x, stopped});
}

#define RV_INSTANTIATE(V, L) template class CoarsestInverse<V, L>;
RV_FOR_EACH_PRECISION_PAIR(RV_INSTANTIATE)

}  // namespace resolvent::detail
