#include "sparse/sparse_storage.hpp"

#include "core/internals.hpp"
#include "core/launch.hpp"
#include "core/memory/mirror.hpp"
#include "dense/panel.hpp"
#include "sparse/derived/derived.hpp"
#include "sparse/diagonal.hpp"

namespace resolvent::detail {

template <class T>
SparseStorage<T>::AllRows::AllRows(const SparseStorage& matrix, Array<Index> row_offsets)
    : offsets(std::move(row_offsets)),
      guard(matrix.read(offsets)),
      pattern{matrix.rows_, matrix.cols_, matrix.columns_.size(), guard.data(), matrix.columns_guard_.data()},
      plan(matrix.backend_, pattern) {}

template <class T>
SparseStorage<T>::SparseStorage(Index cols, Array<Index> row_offsets, Array<LocalIndex> columns,
                                Vector<T> values, SparseFormat format, Backend* backend)
    : columns_(std::move(columns)),
      values_(std::move(values)),
      backend_(backend != nullptr ? *backend : backend_of(context())),
      format_(format),
      rows_(row_offsets.size() - 1),
      cols_(cols),
      columns_guard_(read(columns_)) {
  all_rows_.emplace(*this, std::move(row_offsets));
  const Index count = plan().filled_rows;
  const bool is_mostly_empty = 4 * count < rows_;
  if (!is_mostly_empty) return;
  FilledRows filled = find_filled_rows(context(), pattern(), count);
  filled_rows_.emplace(std::move(filled.rows));
  filled_ = std::make_shared<SparseStorage>(cols, std::move(filled.offsets), shared(columns_),
                                            shared(values_), format);
  all_rows_.reset();
}

template <class T>
const typename SparseStorage<T>::AllRows& SparseStorage<T>::all_rows() const {
  if (!all_rows_) all_rows_.emplace(*this, restored_offsets(*filled_rows_, filled_->pattern(), rows_));
  return *all_rows_;
}

template <class T>
bool SparseStorage<T>::is_sorted() {
  if (!is_sorted_) is_sorted_ = detail::is_sorted(backend_, without_empty_rows().pattern());
  return *is_sorted_;
}

template <class T>
SparseStorage<T>& SparseStorage<T>::in_form(Form form) {
  if (!conjugates<T>(form)) form = transposes(form) ? Form::transposed : Form::plain;
  if (form == Form::plain) return *this;
  FormedCopy& copy = forms_[static_cast<int>(form)];
  if (!copy.derived.matrix) {
    copy.derived = derive_form(*this, form);
  } else if (copy.version != version()) {
    copy.derived.refresh();
  }
  copy.version = version();
  return *copy.derived.matrix;
}

template <class T>
SparseStorage<T>& SparseStorage<T>::on(Backend& backend) {
  if (&backend == &backend_) return *this;
  if (!on_host_) on_host_ = with_values(shared(values_), format_, &backend);
  return *on_host_;
}

template <class T>
Index SparseStorage<T>::version() const {
  return window_of(values_).mirror().version();
}

template <class T>
Packed<Native<T>> SparseStorage<T>::packed(const Csr<V>& matrix) {
  const bool wanted = format_ == SparseFormat::automatic
                          ? plan().suits_slices
                          : format_ != SparseFormat::csr && columns_.size() > 0;
  if (wanted && !packing_tried_) {
    packed_ = PackedMatrix<V>::make(backend_, pattern(), format_);
    packing_tried_ = true;
  }
  if (!packed_) return {};
  if (packed_version_ != version()) {
    packed_->copy_values(backend_, matrix);
    packed_version_ = version();
  }
  return packed_->view();
}

template <class T>
Packed<Native<T>> SparseStorage<T>::packed_if_in_use(const Csr<V>& matrix, Index products) {
  if (format_ != SparseFormat::automatic) return packed(matrix);
  constexpr int products_before_packing = 8;
  if (counted_version_ != version()) products_ = 0;
  counted_version_ = version();
  products_ += products;
  if (packed_version_ != version() && products_ <= products_before_packing) return {};
  try {
    return packed(matrix);
  } catch (const OutOfMemoryError&) {
    products_ = 0;  // The product itself needs no memory, and has the same bits either way.
    return {};
  }
}

template <class T>
void SparseStorage<T>::find_diagonal(const Csr<V>& matrix, V* diagonal) const {
  const Index size = std::min(rows(), cols());
  const Timed timed(
      backend_, "sparse diagonal",
      {.bytes = csr_bytes<V>(matrix) - static_cast<double>((matrix.entries - 2 * size) * Index{sizeof(V)})});
  extract_diagonal(backend_, matrix, diagonal);
}

#define RV_INSTANTIATE(T) template class SparseStorage<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
