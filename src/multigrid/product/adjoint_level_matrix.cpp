#include "multigrid/product/adjoint_level_matrix.hpp"

#include "core/launch.hpp"
#include "multigrid/coarsening/prolongation_kernels.hpp"
#include "multigrid/product/level_kernels.hpp"

namespace resolvent::detail {

template <class V>
AdjointLevelMatrix<V>::AdjointLevelMatrix(const LevelMatrix<V>& original, int columns)
    : original_(original),
      pattern_(original.backend(), original.csr()),
      values_(original.backend(), original.csr().entries),
      matrix_(original.halo(), {pattern_.pattern, values_.data()}) {
  if (original.ranks().any(original.halo().ghosts().count() > 0)) return_.emplace(original.halo(), columns);
  values_changed();
}

template <class V>
void AdjointLevelMatrix<V>::values_changed() {
  generate(original_.backend(), values_.size(), values_.data(),
           ConjugateOfOrigin<V>{original_.csr().values, pattern_.origins.data()});
  matrix_.values_changed();
}

template <class V>
void AdjointLevelMatrix<V>::step(Columns<V> x, const Update<V>& update, StopFlags stopped) const {
  if (!return_) return matrix_.step(x, update, stopped);
  Backend& backend = original_.backend();
  const Index own = original_.halo().ghosts().own();
  const Columns<V> products = update.t.data != nullptr ? update.t : update.smoothed;
  matrix_.step(x, {.t = products}, stopped);
  (*return_)(Columns<V>{products.data + own, products.stride, products.count}, products, stopped);
  launch_teams(backend, {grid_of_tiles(backend, own).teams, x.count},
               FinishUpdate<V>{own, products, update, stopped});
}

#define RV_INSTANTIATE(V) template class AdjointLevelMatrix<V>;
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
