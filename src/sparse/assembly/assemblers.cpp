#include "resolvent/sparse_assembly.hpp"
#include "sparse/assembly/assembly.hpp"
#include "sparse/assembly/block_pattern.hpp"
#include "sparse/derived/derived.hpp"
#include "sparse/split/split_assembly.hpp"
#include "sparse/split/split_triplets.hpp"

namespace resolvent {

using namespace detail;

namespace {

RowLayout checked_rows(const Context& context, Index rows, Index cols) {
  without_layouts(context, "SparseAssembler");
  require_shape(rows, cols);
  return RowLayout::even(context, rows);
}

[[noreturn]] void refuse_other_matrix() {
  throw InputError("triplets: the matrix was not assembled from this pattern");
}

template <class T>
void gather_triplets(const MappedPattern& pattern, SparseMatrix<T>& matrix, const Vector<T>& values,
                     Gather how) {
  require_size("triplets", "the number of values", values.size(), pattern.origins.size());
  if (split_of(matrix) || window_of(matrix.columns()) != window_of(pattern.columns)) refuse_other_matrix();
  gather_values(pattern, values, matrix.values(), how);
}

template <class T>
void gather_triplets(const SplitTriplets& pattern, SparseMatrix<T>& matrix, const Vector<T>& values,
                     Gather how) {
  pattern.value_plan.ranks().together([&] {
    const Vector<T> own = values.local();
    require_size("triplets", "the number of values", own.size(), pattern.value_plan.ghosts().own());
    const SharedSplit<T>& split = split_of(matrix);
    if (!split || window_of(split->local()->columns()) != window_of(pattern.local.columns) ||
        window_of(split->off_rank()->columns()) != window_of(pattern.off_rank.columns))
      refuse_other_matrix();
    gather_values(pattern, own, *split, how);
  });
}

}  // namespace

template <Scalar T>
SparseAssembler<T>::SparseAssembler(const Context& context, Index rows, Index cols,
                                    const AssemblyOptions& options)
    : SparseAssembler{checked_rows(context, rows, cols), RowLayout::even(context, cols), options} {}

template <Scalar T>
SparseAssembler<T>::SparseAssembler(const RowLayout& rows, const RowLayout& cols,
                                    const AssemblyOptions& options) {
  ranks_of(rows.context()).together([&] {
    pattern_ = std::make_unique<BlockPattern>(rows, cols, options);
    if (rows.context().is_distributed()) split_ = std::make_unique<SplitAssembly<T>>(rows, cols);
    reserve();
  });
}

template <Scalar T>
void SparseAssembler<T>::reserve() {
  const Index expected = pattern_->own_rows() * pattern_->options().entries_per_row;
  try {
    values_.reserve(expected);
  } catch (const std::exception&) {
    throw OutOfMemoryError("the host has no room for the " + std::to_string(expected) +
                           " entries that entries_per_row asks for");
  }
}

template <Scalar T>
SparseAssembler<T>::SparseAssembler(SparseAssembler&&) noexcept = default;

template <Scalar T>
SparseAssembler<T>& SparseAssembler<T>::operator=(SparseAssembler&&) & noexcept = default;

template <Scalar T>
SparseAssembler<T>::~SparseAssembler() = default;

template <Scalar T>
BlockPattern& SparseAssembler<T>::pattern() const {
  if (!pattern_) throw InputError("this assembler was moved from");
  return *pattern_;
}

template <Scalar T>
RV_HOT void SparseAssembler<T>::write(IndexSpan rows, IndexSpan cols, bool in_blocks,
                                      std::span<const T> values, bool adds) {
  const std::vector<Index>& places = pattern().places(rows, cols, in_blocks, std::ssize(values));
  values_.resize(pattern().entries());
  for (std::size_t k = 0; k < values.size(); ++k) {
    if (places[k] >= 0) {
      values_[places[k]] = adds ? values_[places[k]] + values[k] : values[k];
    } else if (places[k] == BlockPattern::elsewhere) {
      const auto [row, col] = pattern_->position_of(static_cast<Index>(k));
      split_->keep_for_owner(row, col, values[k], adds);
    }
  }
}

template <Scalar T>
void SparseAssembler<T>::insert(IndexSpan rows, IndexSpan cols, std::span<const T> values) {
  write(rows, cols, false, values, false);
}

template <Scalar T>
void SparseAssembler<T>::add(IndexSpan rows, IndexSpan cols, std::span<const T> values) {
  write(rows, cols, false, values, true);
}

template <Scalar T>
void SparseAssembler<T>::insert_blocks(IndexSpan block_rows, IndexSpan block_cols,
                                       std::span<const T> values) {
  write(block_rows, block_cols, true, values, false);
}

template <Scalar T>
void SparseAssembler<T>::add_blocks(IndexSpan block_rows, IndexSpan block_cols, std::span<const T> values) {
  write(block_rows, block_cols, true, values, true);
}

template <Scalar T>
void SparseAssembler<T>::freeze(bool frozen) {
  pattern().frozen = frozen;
}

template <Scalar T>
void SparseAssembler<T>::set_zero() {
  values_.assign(pattern().entries(), T{0});
  if (split_) split_->drop_waiting();
}

template <Scalar T>
void SparseAssembler<T>::copy_values(Vector<T> target) const {
  const auto host = target.host_overwrite();
  T* next = host.data();
  // A call that ran out of memory may have left entries that have no value yet.
  pattern().for_each_entry([&](Index /*row*/, Index /*col*/, Index place) {
    *next++ = place < std::ssize(values_) ? values_[place] : 0;
  });
}

template <Scalar T>
SparseMatrix<T> SparseAssembler<T>::assemble() {
  if (split_) return handle_on(split_->assemble(pattern(), values_));
  const auto& [offsets, columns] = pattern().arrays();
  Vector<T> values(columns.context(), columns.size());
  copy_values(shared(values));
  return handle_on(std::make_shared<SparseStorage<T>>(pattern().cols(), shared(offsets), shared(columns),
                                                      std::move(values), pattern().options().format));
}

template <Scalar T>
void SparseAssembler<T>::update(SparseMatrix<T>& matrix) {
  if (split_) return split_->update(pattern(), values_, matrix);
  if (split_of(matrix) || !pattern().is_current(matrix.columns())) BlockPattern::refuse_update();
  copy_values(matrix.values());
}

TripletPattern::TripletPattern(const Context& context, Index rows, Index cols, IndexSpan row_indices,
                               IndexSpan column_indices, Memory where, const TripletOptions& options)
    : pattern_(std::make_shared<MappedPattern>(analyse_triplets(without_layouts(context, "TripletPattern"),
                                                                rows, cols, row_indices, column_indices,
                                                                where, options.skip_negative_indices))) {}

TripletPattern::TripletPattern(const RowLayout& rows, const RowLayout& cols, IndexSpan row_indices,
                               IndexSpan column_indices, Memory where, const TripletOptions& options) {
  const Context& context = rows.context();
  ranks_of(context).together([&] {
    require_same_context("triplets", context, cols.context());
    if (context.is_distributed()) {
      split_ = std::make_shared<SplitTriplets>(
          analyse_triplets(rows, cols, row_indices, column_indices, where, options.skip_negative_indices));
    } else {
      *this = {context, rows.rows(), cols.rows(), row_indices, column_indices, where, options};
    }
  });
}

const MappedPattern& TripletPattern::pattern() const {
  if (!pattern_) throw InputError("this triplet pattern was moved from");
  return *pattern_;
}

template <Scalar T>
SparseMatrix<T> TripletPattern::assemble(const Vector<T>& values, SparseFormat format) const {
  SparseMatrix<T> matrix =
      split_ ? handle_on(split_->value_plan.ranks().together([&] { return matrix_on<T>(*split_, format); }))
             : handle_on(matrix_on<T>(pattern(), format));
  update(matrix, values);
  return matrix;
}

template <Scalar T>
void TripletPattern::update(SparseMatrix<T>& matrix, const Vector<T>& values) const {
  if (split_) return gather_triplets(*split_, matrix, values, Gather::replace);
  gather_triplets(pattern(), matrix, values, Gather::replace);
}

template <Scalar T>
void TripletPattern::add_to(SparseMatrix<T>& matrix, const Vector<T>& values) const {
  if (split_) return gather_triplets(*split_, matrix, values, Gather::add);
  gather_triplets(pattern(), matrix, values, Gather::add);
}

#define RV_INSTANTIATE(T)                                                                  \
  template class SparseAssembler<T>;                                                       \
  template SparseMatrix<T> TripletPattern::assemble(const Vector<T>&, SparseFormat) const; \
  template void TripletPattern::update(SparseMatrix<T>&, const Vector<T>&) const;          \
  template void TripletPattern::add_to(SparseMatrix<T>&, const Vector<T>&) const;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent
