#include "compose/fieldsplit/explicit_complement.hpp"

#include "distributed/halo_plan.hpp"
#include "factor/direct/symmetry.hpp"
#include "resolvent/sparse_operations.hpp"
#include "vector/hermitian.hpp"

namespace resolvent::detail {

/// This rank's rows of S, in row-major order.
template <class T>
std::vector<T> ExplicitComplement<T>::own_rows() const {
  using V = Native<T>;
  Backend& backend = complement_.backend();
  const RowLayout& layout = complement_.row_layout();
  const Index rows = layout.local_rows();
  const Index cols = layout.rows();
  std::vector<V> identity(rows * cols);
  for (Index row = 0; row < rows; ++row) identity[(layout.first_row() + row) * rows + row] = V{1};
  const Buffer<V> units = uploaded(backend, identity);
  const Buffer<V> products(backend, units.size());
  for (Index col = 0; col < cols; ++col)
    complement_.exact().apply({units.data() + col * rows}, {products.data() + col * rows}, {});

  const auto by_columns = downloaded(backend, reinterpret_cast<const T*>(products.data()), products.size());
  std::vector<T> by_rows(rows * cols);
  for (Index k = 0; k < rows * cols; ++k) by_rows[k] = by_columns[k % cols * rows + k / cols];
  return by_rows;
}

template <class T>
MatrixSource<T>& ExplicitComplement<T>::follow_values(MatrixSource<T>& whole) {
  const Timed timed(complement_.backend(), "fieldsplit Schur matrix");
  const RowLayout& layout = complement_.row_layout();
  const std::vector<T> values = own_rows();
  std::vector<Index> offsets(layout.local_rows() + 1);
  std::vector<Index> columns(values.size());
  for (Index row = 0; row < std::ssize(offsets); ++row) offsets[row] = row * layout.rows();
  for (Index k = 0; k < std::ssize(columns); ++k) columns[k] = k % layout.rows();
  SparseMatrix<T> fresh = SparseMatrix<T>::from_csr(layout, layout, offsets, columns, values);
  if (is_symmetric<Native<T>>(whole.exact(), whole.diagonal(), host::symmetry_tolerance<Native<T>>))
    fresh = add<T>(0.5, fresh, 0.5, adjoint(fresh)).duplicate();
  if (source_) {
    matrix_->local_block().values().copy_from(fresh.local_block().values());
    if (source_->split()) matrix_->off_rank_block().values().copy_from(fresh.off_rank_block().values());
  } else {
    source_ = make_matrix_source<T>(matrix_.emplace(std::move(fresh)));
  }
  source_->follow_values();
  return *source_;
}

#define RV_INSTANTIATE(T) template class ExplicitComplement<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
