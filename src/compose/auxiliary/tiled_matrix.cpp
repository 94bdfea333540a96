#include "compose/auxiliary/tiled_matrix.hpp"

#include "compose/auxiliary/auxiliary_solver.hpp"
#include "compose/auxiliary/tiled_matrix_kernels.hpp"
#include "sparse/blocks.hpp"

namespace resolvent::detail {

namespace {

template <class T>
SharedStorage<T> tiled_block(const SparseStorage<T>& tile, int count, Tiling tiling) {
  const Context& context = tile.context();
  const TilePlaces places{tile.pattern(), count, tiling == Tiling::side_by_side};
  const Index rows = tile.rows() * (places.is_side_by_side ? 1 : count);
  const Index cols = tile.cols() * (tiling == Tiling::stacked ? 1 : count);
  require_shape(rows, cols);
  Array<Index> offsets(context, rows + 1);
  Array<LocalIndex> columns(context, count * places.tile.entries);
  generate(tile.backend(), rows + 1, offsets.device_overwrite().data(), places);
  for (int which = 0; which < count; ++which) {
    const auto shift = static_cast<LocalIndex>(tiling == Tiling::stacked ? 0 : which * tile.cols());
    for_each_row(
        tile.backend(), places.tile,
        CopyIntoTile<LocalIndex>{places, which, places.tile.columns, shift, columns.device_modify().data()});
  }
  return std::make_shared<SparseStorage<T>>(cols, std::move(offsets), std::move(columns),
                                            Vector<T>(context, count * places.tile.entries));
}

RowLayout tiled_layout(const RowLayout& layout, int count) {
  return RowLayout::from_local_rows(layout.context(), count * layout.local_rows());
}

Ghosts tiled_ghosts(const Ghosts& ghosts, int count) {
  Ghosts tiled{tiled_layout(ghosts.layout, count)};
  for (int which = 0; which < count; ++which) {
    for (const Index ghost : ghosts.indices) {
      const int owner = ghosts.layout.owner(ghost);
      const Index first = ghosts.layout.first_row_of(owner);
      const Index share = ghosts.layout.first_row_of(owner + 1) - first;
      tiled.indices.push_back(count * first + which * share + ghost - first);
    }
  }
  return tiled;
}

template <class T>
SparseMatrix<T> tiled_pattern(const Blocks<T>& tile, int count, Tiling tiling) {
  const SharedStorage<T> local = tiled_block(*tile.local, count, tiling);
  if (!tile.off_rank) return handle_on(local);
  const auto plan = tiling == Tiling::stacked
                        ? tile.plan
                        : std::make_shared<const HaloPlan>(tiled_ghosts(tile.plan->ghosts(), count));
  const RowLayout rows = tiling == Tiling::side_by_side ? tile.rows : tiled_layout(tile.rows, count);
  return handle_on(
      std::make_shared<SplitMatrix<T>>(rows, local, tiled_block(*tile.off_rank, count, tiling), plan));
}

}  // namespace

template <class T>
TiledMatrix<T>::TiledMatrix(const SparseMatrix<T>& tile, int count, Tiling tiling)
    : count_(count), tiling_(tiling), whole_(tiled_pattern(blocks_of(tile), count, tiling)) {}

template <class T>
void TiledMatrix<T>::set_tile(int which, const SparseMatrix<T>& tile) {
  const auto copy = [&](const SparseStorage<T>& from, SparseStorage<T>& to) {
    const TilePlaces places{from.pattern(), count_, tiling_ == Tiling::side_by_side};
    for_each_row(
        from.backend(), places.tile,
        CopyIntoTile<Native<T>>{
            places, which, native_data(from.read_values()), {}, native_data(to.values().device_modify())});
  };
  const Blocks<T> from = blocks_of(tile);
  const Blocks<T> to = blocks_of(whole_);
  copy(*from.local, *to.local);
  if (from.off_rank) copy(*from.off_rank, *to.off_rank);
}

#define RV_INSTANTIATE(T) template class TiledMatrix<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
