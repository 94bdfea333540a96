#include "multigrid/coarsest.hpp"

#include "core/launch.hpp"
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
void CoarsestInverse<V, L>::set_values(const Csr<V>& matrix, double shift) {
  using W = Wide<V>;
  const Timed timed(backend_, "gamg coarsest inverse");
  const auto size = static_cast<int>(size_);
  const Buffer<W> panels(backend_, 2 * pivots_per_panel * size_);
  const Buffer<double> diagonal(backend_, size);
  const Square<W> a{inverse_.data(), size};
  const Square<W> upper{panels.data(), size};
  const Square<W> lower{panels.data() + pivots_per_panel * size_, size};

  inverse_.zero();
  for_each(backend_, size, SpreadRows<V>{matrix, shift, a, diagonal.data()});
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
