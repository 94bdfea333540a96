#include "multigrid/level_matrix.hpp"

#include "core/launch.hpp"
#include "multigrid/level_kernels.hpp"

namespace resolvent::detail {

template <class V>
LevelMatrix<V>::LevelMatrix(Backend& backend, const Csr<V>& matrix)
    : csr_(matrix),
      plan_(backend, matrix),
      packed_(plan_.suits_slices ? PackedMatrix<V>::make(backend, matrix) : std::nullopt),
      product_(backend, matrix, plan_, packed_ ? packed_->view() : Packed<V>{}, max_panel_width) {}

template <class V>
void LevelMatrix<V>::values_changed() {
  if (packed_) packed_->copy_values(product_.backend(), csr_);
}

template <class V>
void LevelMatrix<V>::apply(Columns<const V> x, const Update<V>& update, StopFlags stopped) const {
  Backend& backend = product_.backend();
  if (!backend.is_accelerator() || x.count > 1 || plan_.pieces.size() > 0) {
    const Columns<V> products = update.t.data != nullptr ? update.t : update.smoothed;
    product_.apply(x, products, stopped);
    return launch_teams(backend, {grid_of_tiles(backend, csr_.rows).teams, x.count},
                        FinishUpdate<V>{csr_.rows, products, update, stopped});
  }
  const auto launch = [&]<class Kernel>(int lanes_per_row, const Kernel& kernel) {
    launch_teams(backend, {backend.teams(csr_.rows * lanes_per_row, occupancy<Kernel>)}, kernel);
  };
  if (packed_) return launch(1, PackedUpdate<V>{{csr_, packed_->view()}, {x.data}, update, stopped});
  launch(plan_.lanes_per_row, CsrUpdate<V>{csr_, plan_.lanes_per_row, {x.data}, update, stopped});
}

#define RV_INSTANTIATE(V) template class LevelMatrix<V>;
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
