#include "resolvent/sparse_matrix.hpp"

#include "dense/panel.hpp"
#include "resolvent/sparse_operations.hpp"
#include "sparse/assembly/assembly.hpp"
#include "sparse/derived/derived_blocks.hpp"

namespace resolvent {

using namespace detail;

namespace {

constexpr const char* its_blocks = "those of local_block() and off_rank_block()";

/// The columns are copied too, since they may be the user's memory.
template <class T>
SharedStorage<T> copied_block(const SparseStorage<T>& block) {
  const auto values = block.read_values();
  SparseMatrix<T> copy = SparseMatrix<T>::from_csr(
      block.context(), block.rows(), block.cols(), block.row_offsets().device_read(),
      block.columns().device_read(), {values.data(), values.size()}, Memory::device);
  copy.set_format(block.format());
  return storage_of(copy);
}

/// Calls `change` with the values of each block.
template <class T, class Change>
void change_values(const SparseMatrix<T>& matrix, Change change) {
  ranks_of(matrix.context()).together([&] {
    blocks_of(matrix).for_each([&](SparseStorage<T>& block) { change(block.values()); });
  });
}

}  // namespace

template <Scalar T>
SparseMatrix<T>::SparseMatrix(DerivedMatrix<T>&& derived) noexcept {
  *this = std::move(derived);
}

template <Scalar T>
SparseMatrix<T>& SparseMatrix<T>::operator=(DerivedMatrix<T>&& derived) & noexcept {
  *this = static_cast<SparseMatrix&&>(derived);
  // A solver that was made from it goes on following the operands.
  if (split_.use_count() == 1 && split_->derivation) split_->derivation->detach();
  if (implementation_.use_count() == 1 && implementation_->derivation) implementation_->derivation->detach();
  return *this;
}

template <Scalar T>
SparseMatrix<T> SparseMatrix<T>::from_csr(const Context& context, Index rows, Index cols,
                                          IndexSpan row_offsets, IndexSpan columns, std::span<const T> values,
                                          Memory where) {
  without_layouts(context, "from_csr");
  return SparseMatrix(
      assemble_csr<T>({context, rows, cols, row_offsets, columns, values, where}, Ownership::copy));
}

template <Scalar T>
SparseMatrix<T> SparseMatrix<T>::wrap_csr(const Context& context, Index rows, Index cols,
                                          IndexSpan row_offsets, IndexSpan columns, std::span<T> values,
                                          Memory where) {
  on_one_rank(context, "wrap_csr", "from_csr() with RowLayouts, or wrap each block and call from_blocks()");
  return SparseMatrix(
      assemble_csr<T>({context, rows, cols, row_offsets, columns, values, where}, Ownership::wrap));
}

template <Scalar T>
SparseMatrix<T> SparseMatrix<T>::from_triplets(const Context& context, Index rows, Index cols,
                                               IndexSpan row_indices, IndexSpan column_indices,
                                               std::span<const T> values, Memory where) {
  without_layouts(context, "from_triplets");
  return SparseMatrix(
      assemble_triplets<T>({context, rows, cols, row_indices, column_indices, values, where}));
}

template <Scalar T>
SparseMatrix<T> SparseMatrix<T>::from_diagonal(const Vector<T>& d) {
  if (!d.context().is_distributed()) return SparseMatrix(assemble_diagonal(d));
  return ranks_of(d.context()).together([&] {
    const SparseMatrix own(assemble_diagonal(d.local()));
    return from_blocks(d.row_layout(), d.row_layout(), own, own.off_rank_block(), own.ghost_columns());
  });
}

template <Scalar T>
SparseMatrix<T> SparseMatrix<T>::duplicate(Form form) const {
  return ranks_of(context()).together([&] {
    Blocks<T> blocks = blocks_of(*this);
    if (transposes(form)) return derive_transpose(blocks, form).blocks.matrix();
    blocks.local = copied_block(*blocks.local);
    if (blocks.off_rank) blocks.off_rank = copied_block(*blocks.off_rank);
    SparseMatrix copy = blocks.matrix();
    if (form == Form::conjugated) copy.conjugate();
    return copy;
  });
}

template <Scalar T>
SparseStorage<T>& SparseMatrix<T>::storage() const {
  return *storage_of(*this);
}

template <Scalar T>
const Context& SparseMatrix<T>::context() const {
  if (!implementation_ && !split_) throw InputError("this matrix was moved from");
  return split_ ? split_->context() : implementation_->context();
}

template <Scalar T>
Index SparseMatrix<T>::rows() const {
  return split_ ? split_->row_layout().rows() : storage().rows();
}

template <Scalar T>
Index SparseMatrix<T>::cols() const {
  return split_ ? split_->column_layout().rows() : storage().cols();
}

template <Scalar T>
Index SparseMatrix<T>::entries() const {
  return split_ ? split_->entries() : columns().size();
}

template <Scalar T>
const Array<Index>& SparseMatrix<T>::row_offsets() const {
  on_one_rank(context(), "row_offsets()", its_blocks);
  return storage().row_offsets();
}

template <Scalar T>
const Array<LocalIndex>& SparseMatrix<T>::columns() const {
  on_one_rank(context(), "columns()", its_blocks);
  return storage().columns();
}

template <Scalar T>
Vector<T> SparseMatrix<T>::values() {
  on_one_rank(context(), "values()", its_blocks);
  return storage().values().view(0, entries());
}

template <Scalar T>
Vector<T> SparseMatrix<T>::values() const {
  on_one_rank(context(), "values()", its_blocks);
  return std::as_const(storage().values()).view(0, entries());
}

template <Scalar T>
void SparseMatrix<T>::values_changed() {
  change_values(*this, [](Vector<T>& values) { values.values_changed(); });
}

template <Scalar T>
void SparseMatrix<T>::set_zero() {
  change_values(*this, [](Vector<T>& values) { values.set(0); });
}

template <Scalar T>
void SparseMatrix<T>::conjugate() {
  change_values(*this, [](Vector<T>& values) { values.conjugate(); });
}

template <Scalar T>
void SparseMatrix<T>::scale(T alpha) {
  change_values(*this, [&](Vector<T>& values) { values.scale(alpha); });
}

template <Scalar T>
Vector<T> SparseMatrix<T>::input_vector(Form form) const {
  return Vector<T>(transposes(form) ? row_layout() : column_layout());
}

template <Scalar T>
Vector<T> SparseMatrix<T>::output_vector(Form form) const {
  return Vector<T>(transposes(form) ? column_layout() : row_layout());
}

template <Scalar T>
SparseFormat SparseMatrix<T>::format() const {
  return split_ ? split_->local()->format() : storage().format();
}

template <Scalar T>
void SparseMatrix<T>::set_format(SparseFormat format) {
  const Communicator& ranks = ranks_of(context());
  if (ranks.together([&] { return ranks.all(format == this->format()); })) return;
  // A solver's graphs point into the present packed copy, so that must stay as it is.
  *this = ranks.together([&] {
    SparseMatrix changed = split_ ? SparseMatrix(split_->in_format(format))
                                  : SparseMatrix(storage().with_values(shared(storage().values()), format));
    if (format == SparseFormat::ell || format == SparseFormat::sell) changed.local_block().pack();
    return changed;
  });
}

template <Scalar T>
bool SparseMatrix<T>::pack() const {
  if (split_) return split_->ranks().together([&] { return split_->ranks().any(local_block().pack()); });
  SparseStorage<T>& visited = storage().without_empty_rows();
  return visited.packed(visited.csr(visited.read_values())).slices != nullptr;
}

#define RV_INSTANTIATE(T) template class SparseMatrix<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent
