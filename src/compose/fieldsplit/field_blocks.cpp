#include "compose/fieldsplit/field_blocks.hpp"

#include "compose/fieldsplit/selection_kernels.hpp"
#include "core/algorithms.hpp"
#include "core/launch.hpp"

namespace resolvent::detail {

namespace {

/// A row gets enough lanes to take about two rounds.
template <class V>
void select_entries(Backend& backend, SelectEntries<V> kernel) {
  const Pattern& matrix = kernel.matrix;
  while (kernel.lane_bits < warp_bits && 2 * matrix.rows << kernel.lane_bits < matrix.entries)
    ++kernel.lane_bits;
  for_each_warp(backend, ceil_div(kernel.row_count << kernel.lane_bits, warp_size), kernel);
}

template <class T>
SharedStorage<T> selection_of(const Csr<Native<T>>& matrix, const FieldUnknowns& rows,
                              const LocalIndex* places, Index cols) {
  using V = Native<T>;
  const Context context = rows.layout.context().local();
  Backend& backend = backend_of(context);
  const Index count = rows.list.size();
  Array<Index> offsets(context, count + 1);
  Index entries = 0;
  {
    const auto counts = offsets.device_overwrite();
    select_entries<V>(backend, {matrix, rows.list.data(), count, places, 0, counts.data()});
    exclusive_scan(backend, counts.data(), count);
    entries = read_back(backend, counts.data() + count);
  }
  Array<LocalIndex> columns(context, entries);
  Vector<T> values(context, entries);
  if (entries > 0) {
    select_entries<V>(
        backend, {matrix, rows.list.data(), count, places, 0, nullptr, offsets.device_read().data(),
                  columns.device_overwrite().data(), reinterpret_cast<V*>(values.device_overwrite().data())});
  }
  return std::make_shared<SparseStorage<T>>(cols, std::move(offsets), std::move(columns), std::move(values));
}

template <class T>
void copy_selected_values(const Csr<Native<T>>& matrix, const FieldUnknowns& rows, const LocalIndex* places,
                          SparseStorage<T>& block) {
  if (block.columns().size() == 0) return;
  select_entries<Native<T>>(
      block.backend(),
      {matrix, rows.list.data(), rows.list.size(), places, 0, nullptr, block.pattern().offsets, nullptr,
       reinterpret_cast<Native<T>*>(block.values().device_overwrite().data())});
}

/// The plan's ghosts that are in a field: their indices there, and each ghost's place among them.
std::pair<Ghosts, std::vector<LocalIndex>> ghosts_in(const FieldUnknowns& field, const HaloPlan& plan) {
  Backend& backend = plan.backend();
  const Buffer<double> own(backend, plan.ghosts().own());
  generate(backend, own.size(), own.data(), GlobalPlace{field.places.data(), field.layout.first_row()});
  const Extended<double> all = extended<double>(plan, own.data());
  Ghosts ghosts{field.layout};
  std::vector<LocalIndex> places;
  for (const double index : downloaded(backend, all.data + own.size(), plan.ghosts().count())) {
    if (index >= 0) ghosts.indices.push_back(static_cast<Index>(index));
    places.push_back(index >= 0 ? static_cast<LocalIndex>(ghosts.count()) : 0);
  }
  return {std::move(ghosts), std::move(places)};
}

}  // namespace

template <class T>
auto FieldBlocks<T>::extract(const FieldUnknowns& rows, const FieldUnknowns& cols) const -> Block {
  const Timed timed(whole_.backend(), "fieldsplit blocks");
  const auto& [local, off_rank, plan] = *whole_.blocks();
  Block block{.local = selection_of<T>(local, rows, cols.places.data(), cols.list.size())};
  if (plan == nullptr) {
    block.source = make_matrix_source(handle_on(block.local));
  } else {
    auto [ghosts, places] = ghosts_in(cols, *plan);
    block.ghost_places = uploaded(whole_.backend(), places);
    block.off_rank = selection_of<T>(off_rank, rows, block.ghost_places.data(), ghosts.count());
    block.source = make_matrix_source(handle_on(std::make_shared<SplitMatrix<T>>(
        rows.layout, block.local, block.off_rank, std::make_shared<const HaloPlan>(std::move(ghosts)))));
  }
  block.source->follow_values();
  return block;
}

template <class T>
MatrixSource<T>& FieldBlocks<T>::operator()(int row, int col) {
  auto found = blocks_.find({row, col});
  if (found == blocks_.end())
    found = blocks_.emplace(std::pair(row, col), extract(field(row), field(col))).first;
  return *found->second.source;
}

template <class T>
auto FieldBlocks<T>::product(Orientation orientation, int row, int col, int columns) -> SharedOperator<V> {
  if (orientation == Orientation::adjoint) std::swap(row, col);
  MatrixSource<T>& source = (*this)(row, col);
  if (source.entries() == 0) return nullptr;
  blocks_.at({row, col}).is_multiplied |= orientation == Orientation::plain;
  return borrowed(product_of(source, orientation, columns));
}

template <class T>
void FieldBlocks<T>::follow_values() {
  const Timed timed(whole_.backend(), "fieldsplit blocks");
  const SplitCsr<V>& matrix = *whole_.blocks();
  for (auto& [place, block] : blocks_) {
    const FieldUnknowns& rows = field(place.first);
    copy_selected_values(matrix.local, rows, field(place.second).places.data(), *block.local);
    if (block.off_rank)
      copy_selected_values(matrix.off_rank, rows, block.ghost_places.data(), *block.off_rank);
    block.source->follow_values();
    if (block.is_multiplied) block.source->packed();
  }
}

#define RV_INSTANTIATE(T) template class FieldBlocks<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
