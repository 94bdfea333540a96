#include "multigrid/product/level_matrix.hpp"

#include "core/launch.hpp"
#include "multigrid/features.hpp"
#include "multigrid/product/level_kernels.hpp"

namespace resolvent::detail {

template <class V>
LevelMatrix<V>::LevelMatrix(const HaloPlan& halo, const Csr<V>& matrix, BlockShape expected, bool is_brief)
    : Operator<V>(halo.backend(), halo.ranks(), matrix.rows),
      halo_(halo),
      csr_(matrix),
      plan_(halo.backend(), matrix),
      blocks_(plan_.longest_row <= longest_sparse_row(matrix.rows, matrix.entries)
                  ? LevelBlocks<V>::make(halo.backend(), matrix, expected)
                  : std::nullopt),
      packed_(plan_.suits_slices && !blocks_ && !is_brief ? PackedMatrix<V>::make(halo.backend(), matrix)
                                                          : std::nullopt),
      product_(halo.backend(), matrix, plan_, packed_ ? packed_->view() : Packed<V>{}, max_panel_width) {}

template <class V>
void LevelMatrix<V>::values_changed() {
  if (blocks_) blocks_->copy_values(csr_.values);
  if (packed_) packed_->copy_values(product_.backend(), csr_);
}

template <class V>
void LevelMatrix<V>::multiply(Columns<const V> x, Columns<V> y, StopFlags stopped) const {
  blocks_ ? blocks_->step(x, {.t = y}, stopped) : product_.apply(x, y, stopped);
}

template <class V>
void LevelMatrix<V>::apply(Columns<const V> x, Columns<V> y, StopFlags stopped) const {
  if (this->ranks().is_alone()) return multiply(x, y, stopped);
  if (!set_up_fetch_) set_up_fetch_.emplace(halo_, 1, HaloUse::once);
  const Index own = halo_.ghosts().own();
  const Buffer<V> whole(this->backend(), csr_.cols);
  for (int column = 0; column < y.count; ++column) {
    this->backend().copy(whole.data(), x[column], {own * Index{sizeof(V)}}, Direction::on_device);
    (*set_up_fetch_)({x[column]}, {whole.data() + own});
    multiply({whole.data()}, {y[column]}, {});
  }
}

/// Where no rank has ghosts, as on the levels that one rank has to itself, nothing is exchanged.
template <class V>
void LevelMatrix<V>::reserve(int columns) {
  if (this->ranks().any(halo_.ghosts().count() > 0)) fetch_.emplace(halo_, columns);
}

template <class V>
void LevelMatrix<V>::step(Columns<V> x, const Update<V>& update, StopFlags stopped) const {
  Backend& backend = product_.backend();
  if (fetch_) (*fetch_)(x, {x.data + halo_.ghosts().own(), x.stride, x.count});
  if (csr_.rows == 0) return;
  if (blocks_) return blocks_->step(x, update, stopped);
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
