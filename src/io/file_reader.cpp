#include <fmt/core.h>
#include <omp.h>

#include <algorithm>

#include "backend/cpu/cpu_backend.hpp"
#include "core/internals.hpp"
#include "io/ranks/shared_reader.hpp"
#include "resolvent/io.hpp"

namespace resolvent {

namespace {

using detail::CsrArrays;
using detail::DenseArray;
using detail::TripletArrays;

// Keeps a large sparse matrix, given by mistake for a right-hand side, from filling the memory.
constexpr Index max_zeros_to_fill = 500'000'000;

int host_threads(const Context& context) {
  const auto* cpu = dynamic_cast<const detail::CpuBackend*>(&detail::backend_of(context));
  return cpu != nullptr ? cpu->threads() : omp_get_max_threads();
}

template <Scalar T>
SparseMatrix<T> to_sparse(const RowLayout& rows, const RowLayout& cols, const TripletArrays<T>& a) {
  return SparseMatrix<T>::from_triplets(rows, cols, a.rows, a.columns, a.values);
}

template <Scalar T>
SparseMatrix<T> to_sparse(const RowLayout& rows, const RowLayout& cols, const CsrArrays<T>& a) {
  return SparseMatrix<T>::from_csr(rows, cols, a.row_offsets, a.columns, a.values);
}

template <Scalar T>
SparseMatrix<T> to_sparse(const RowLayout& rows, const RowLayout& cols, const DenseArray<T>& a) {
  TripletArrays<T> nonzeros;
  const auto first = static_cast<LocalIndex>(rows.first_row());
  const Index own = rows.local_rows();
  for (LocalIndex j = 0; j < cols.rows(); ++j) {
    for (LocalIndex i = 0; i < own; ++i) {
      if (const T value = a.values[i + j * own]; value != T{}) nonzeros.add(first + i, j, value);
    }
  }
  return to_sparse(rows, cols, nonzeros);
}

// Each of these sets every entry of this rank's rows, in a column-major array.

template <Scalar T>
void expand(const RowLayout& rows, Index cols, const TripletArrays<T>& a, T* dense) {
  const Index first = rows.first_row();
  const Index own = rows.local_rows();
  std::fill_n(dense, own * cols, T{});
  for (std::size_t k = 0; k < a.values.size(); ++k)
    dense[a.rows[k] - first + a.columns[k] * own] += a.values[k];
}

template <Scalar T>
void expand(const RowLayout& rows, Index cols, const CsrArrays<T>& a, T* dense) {
  const Index own = rows.local_rows();
  std::fill_n(dense, own * cols, T{});
  for (Index i = 0; i < own; ++i) {
    for (Index k = a.row_offsets[i]; k < a.row_offsets[i + 1]; ++k)
      dense[i + a.columns[k] * own] += a.values[k];
  }
}

template <Scalar T>
void expand(const RowLayout& /*rows*/, Index /*cols*/, const DenseArray<T>& a, T* dense) {
  std::ranges::copy(a.values, dense);
}

template <Scalar T>
DenseMatrix<T> read_rows(detail::SharedReader& reader, const RowLayout& rows, Index cols) {
  const detail::Contents<T> contents = reader.read<T>(rows, host_threads(rows.context()));
  DenseMatrix<T> matrix(rows, cols);
  std::visit([&](const auto& arrays) { expand(rows, cols, arrays, matrix.host_overwrite().data()); },
             contents);
  return matrix;
}

}  // namespace

FileReader::FileReader(const std::string& path, std::optional<ScalarType> petsc_scalar, ReadProgress progress)
    : reader_(std::make_unique<detail::SharedReader>(path, petsc_scalar, std::move(progress))) {}

FileReader::FileReader(const Context& context, const std::string& path,
                       std::optional<ScalarType> petsc_scalar, ReadProgress progress)
    : reader_(detail::ranks_of(context).together([&] {
        return std::make_unique<detail::SharedReader>(context, path, petsc_scalar, std::move(progress));
      })) {}

FileReader::FileReader(FileReader&&) noexcept = default;
FileReader& FileReader::operator=(FileReader&&) noexcept = default;
FileReader::~FileReader() = default;

std::optional<ObjectInfo> FileReader::next() const { return reader_->next(); }

std::vector<ObjectInfo> FileReader::objects_left() const { return reader_->objects_left(); }

bool FileReader::has_other_content() const { return reader_->has_other_content(); }

const std::vector<std::string>& FileReader::warnings() const { return reader_->warnings(); }

template <Scalar T>
SparseMatrix<T> FileReader::read_sparse(const Context& context) {
  return detail::ranks_of(context).together([&] {
    const ObjectInfo object = reader_->expect_next(context);
    if (object.format == FileFormat::number_list && object.rows != object.cols) {
      reader_->fail(fmt::format(
          "the file has no %%MatrixMarket banner, and a table of {} x {} numbers is not square. Triplets of "
          "row, "
          "column and value need that banner and a line of sizes; a dense matrix of this shape must first be "
          "converted to .mtx or .npy",
          object.rows, object.cols));
    }
    const RowLayout rows = RowLayout::even(context, object.rows);
    const RowLayout cols = RowLayout::even(context, object.cols);
    return std::visit([&](const auto& arrays) { return to_sparse(rows, cols, arrays); },
                      reader_->read<T>(rows, host_threads(context)));
  });
}

template <Scalar T>
DenseMatrix<T> FileReader::read_dense(const Context& context) {
  return detail::ranks_of(context).together([&] {
    const ObjectInfo object = reader_->expect_next(context);
    if (object.storage == Storage::sparse &&
        object.rows * object.cols - object.stored_entries > max_zeros_to_fill) {
      reader_->fail(fmt::format("a sparse {} x {} matrix is too large to read as a dense one", object.rows,
                                object.cols));
    }
    return read_rows<T>(*reader_, RowLayout::even(context, object.rows), object.cols);
  });
}

template <Scalar T>
Vector<T> FileReader::read_vector(const Context& context) {
  return detail::ranks_of(context).together([&] {
    const ObjectInfo object = reader_->expect_next(context);
    if (object.rows != 1 && object.cols != 1)
      reader_->fail(
          fmt::format("a vector was expected, but this is a {} x {} matrix", object.rows, object.cols));
    return read_rows<T>(*reader_, RowLayout::even(context, object.rows * object.cols), 1).column(0);
  });
}

#define RV_INSTANTIATE(T)                                           \
  template SparseMatrix<T> FileReader::read_sparse(const Context&); \
  template DenseMatrix<T> FileReader::read_dense(const Context&);   \
  template Vector<T> FileReader::read_vector(const Context&);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent
