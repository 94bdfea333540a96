#include "sparse/sparse_storage.hpp"

#include "core/internals.hpp"
#include "core/launch.hpp"
#include "core/mirror.hpp"
#include "sparse/diagonal.hpp"

namespace resolvent::detail {

template <class T>
SparseStorage<T>::SparseStorage(Index cols, Array<Index> row_offsets, Array<LocalIndex> columns,
                                Vector<T> values)
    : row_offsets_(std::move(row_offsets)),
      columns_(std::move(columns)),
      values_(std::move(values)),
      device_row_offsets_(row_offsets_.device_read()),
      device_columns_(columns_.device_read()),
      pattern_{row_offsets_.size() - 1, cols, columns_.size(), device_row_offsets_.data(),
               device_columns_.data()},
      plan_(backend_of(context()), pattern_) {}

template <class T>
Index SparseStorage<T>::version() const {
  return window_of(values_).mirror().version();
}

template <class T>
Packed<Native<T>> SparseStorage<T>::packed(const Csr<V>& matrix) {
  Backend& backend = backend_of(context());
  if (plan_.suits_slices && !packing_tried_) {
    packed_ = PackedMatrix<V>::make(backend, pattern_);
    packing_tried_ = true;
  }
  if (!packed_) return {};
  if (packed_version_ != version()) {
    packed_->copy_values(backend, matrix);
    packed_version_ = version();
  }
  return packed_->view();
}

template <class T>
Packed<Native<T>> SparseStorage<T>::packed_if_in_use(const Csr<V>& matrix) {
  constexpr int products_before_packing = 8;
  if (counted_version_ != version()) products_ = 0;
  counted_version_ = version();
  if (packed_version_ != version() && products_ < products_before_packing) {
    ++products_;
    return {};
  }
  try {
    return packed(matrix);
  } catch (const OutOfMemory&) {
    products_ = 0;  // The product itself needs no memory, and has the same bits either way.
    return {};
  }
}

template <class T>
void SparseStorage<T>::find_diagonal(const Csr<V>& matrix, V* diagonal) const {
  Backend& backend = backend_of(context());
  const Index size = std::min(rows(), cols());
  const Timed timed(backend, "sparse diagonal",
                    {.bytes = csr_bytes<V>(pattern_) -
                              static_cast<double>((pattern_.entries - 2 * size) * Index{sizeof(V)})});
  for_each_warp(backend, ceil_div(size, warp_size), FindDiagonal<V>{matrix, size, diagonal});
}

#define RV_INSTANTIATE(T) template class SparseStorage<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
