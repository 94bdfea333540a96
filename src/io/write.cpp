#include <fmt/core.h>

#include <limits>

#include "core/internals.hpp"
#include "io/object_writer.hpp"
#include "io/streams/output_file.hpp"
#include "resolvent/conversions.hpp"
#include "resolvent/io.hpp"
#include "sparse/measures.hpp"
#include "sparse/split/global_triplets.hpp"

namespace resolvent {

namespace {

template <Scalar T>
void require_symmetry(const std::string& path, const SparseMatrix<T>& a, Symmetry symmetry) {
  const bool holds = symmetry == Symmetry::general     ? true
                     : symmetry == Symmetry::symmetric ? a.is_symmetric()
                     : symmetry == Symmetry::hermitian ? a.is_hermitian()
                                                       : detail::is_skew_symmetric(a);
  if (!holds) detail::fail_to_write(path, fmt::format("the matrix is not {}", to_string(symmetry)));
}

template <Scalar T>
SparseMatrix<T> nonzeros_of(const DenseMatrix<T>& a) {
  SparseMatrix<T> own = to_sparse(a.local());
  if (!a.context().is_distributed()) return own;
  const RowLayout cols = a.rows() == a.cols() ? a.row_layout() : RowLayout::even(a.context(), a.cols());
  return SparseMatrix<T>::from_csr(a.row_layout(), cols, own.row_offsets().host_read(),
                                   own.columns().host_read(), own.values().host_read());
}

void require_file_extents(const std::string& path, Index rows, Index cols) {
  if (constexpr Index limit = std::numeric_limits<LocalIndex>::max(); std::max(rows, cols) > limit)
    detail::fail_to_write(path, fmt::format("a file holds at most {} rows and columns", limit));
}

/// A rank's rows with global columns. The off-rank entries take their places on either side of the local
/// ones, so a row that was given in ascending order is as it was.
template <Scalar T>
detail::CsrArrays<T> with_global_columns(const detail::Blocks<T>& a) {
  detail::GlobalTriplets<T> others;
  others.append(a, detail::BlockKind::off_rank);
  const detail::SparseStorage<T>& local = *a.local;
  const auto offsets = local.row_offsets().host_read();
  const auto columns = local.columns().host_read();
  const auto values = a.local->values().host_read();
  const Index first_row = a.rows.first_row();
  const Index first_col = a.cols.first_row();

  detail::CsrArrays<T> rows{.row_offsets = {0}};
  rows.columns.reserve(columns.size() + others.values.size());
  rows.values.reserve(rows.columns.capacity());
  const auto put = [&](Index col, T value) {
    rows.columns.push_back(static_cast<LocalIndex>(col));
    rows.values.push_back(value);
  };
  for (Index row = 0, next = 0; row < local.rows(); ++row) {
    const auto put_others_below = [&](Index end) {
      for (; next < std::ssize(others.rows) && others.rows[next] == first_row + row &&
             others.columns[next] < end;
           ++next)
        put(others.columns[next], others.values[next]);
    };
    put_others_below(first_col);
    for (Index k = offsets[row]; k < offsets[row + 1]; ++k) put(first_col + columns[k], values[k]);
    put_others_below(a.cols.rows());
    rows.row_offsets.push_back(std::ssize(rows.values));
  }
  return rows;
}

template <Scalar T>
void write_sparse(const std::string& path, const SparseMatrix<T>& matrix, const WriteOptions& options) {
  require_file_extents(path, matrix.rows(), matrix.cols());
  require_symmetry(path, matrix, options.symmetry);
  const auto write_rows = [&](const SparseMatrix<T>& given) {
    // PETSc loads rows as they are, and gives wrong results unless each ascends with no repeats.
    const auto& storage = detail::storage_of(given);
    const SparseMatrix<T> rows =
        handle_on(path.ends_with(".petsc") ? detail::derive_sorted(storage).matrix : storage);
    const Vector<T> values = rows.values();
    write_object(path,
                 detail::SparseOutput<T>{matrix.rows(), matrix.cols(), rows.row_offsets().host_read(),
                                         rows.columns().host_read(), values.host_read(), options,
                                         matrix.row_layout().first_row()},
                 detail::ranks_of(matrix.context()));
  };
  const auto& split = detail::split_of(matrix);
  if (!split) return write_rows(matrix);
  detail::CsrArrays<T> own = with_global_columns(detail::blocks_of(matrix));
  write_rows(SparseMatrix<T>::wrap_csr(Context::cpu(1), split->local()->rows(), matrix.cols(),
                                       own.row_offsets, own.columns, own.values));
}

template <Scalar T>
void write_dense(const std::string& path, const DenseMatrix<T>& matrix, const WriteOptions& options) {
  require_file_extents(path, matrix.rows(), matrix.cols());
  if (options.symmetry != Symmetry::general) require_symmetry(path, nonzeros_of(matrix), options.symmetry);
  const Index own_rows = matrix.local().rows();
  std::vector<T> packed;  // The matrix may have gaps between its columns.
  packed.reserve(own_rows * matrix.cols());
  const auto entries = matrix.host_read();
  for (Index j = 0; j < matrix.cols(); ++j) {
    for (Index i = 0; i < own_rows; ++i) packed.push_back(entries(i, j));
  }
  write_object(
      path,
      detail::DenseOutput<T>{matrix.rows(), matrix.cols(), packed, options, matrix.row_layout().first_row()},
      detail::ranks_of(matrix.context()));
}

}  // namespace

template <Scalar T>
void write(const std::string& path, const SparseMatrix<T>& matrix, const WriteOptions& options) {
  detail::ranks_of(matrix.context()).together([&] { write_sparse(path, matrix, options); });
}

template <Scalar T>
void write(const std::string& path, const DenseMatrix<T>& matrix, const WriteOptions& options) {
  detail::ranks_of(matrix.context()).together([&] { write_dense(path, matrix, options); });
}

template <Scalar T>
void write(const std::string& path, const Vector<T>& vector, const WriteOptions& options) {
  write(path, detail::showing<DenseMatrix<T>>(detail::window_of(vector)), options);
}

void check_writable(const std::string& path) { detail::check_output_path(path); }

#define RV_INSTANTIATE(T)                                                               \
  template void write(const std::string&, const SparseMatrix<T>&, const WriteOptions&); \
  template void write(const std::string&, const DenseMatrix<T>&, const WriteOptions&);  \
  template void write(const std::string&, const Vector<T>&, const WriteOptions&);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent
