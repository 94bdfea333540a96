#include <fmt/core.h>
#include <omp.h>

#include <algorithm>

#include "backend/cpu/cpu_backend.hpp"
#include "core/internals.hpp"
#include "io/object_reader.hpp"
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
SparseMatrix<T> to_sparse(const Context& context, const ObjectInfo& shape, const TripletArrays<T>& a) {
  return SparseMatrix<T>::from_triplets(context, shape.rows, shape.cols, a.rows, a.columns, a.values);
}

template <Scalar T>
SparseMatrix<T> to_sparse(const Context& context, const ObjectInfo& shape, const CsrArrays<T>& a) {
  return SparseMatrix<T>::from_csr(context, shape.rows, shape.cols, a.row_offsets, a.columns, a.values);
}

template <Scalar T>
SparseMatrix<T> to_sparse(const Context& context, const ObjectInfo& shape, const DenseArray<T>& a) {
  TripletArrays<T> nonzeros;
  for (LocalIndex j = 0; j < shape.cols; ++j) {
    for (LocalIndex i = 0; i < shape.rows; ++i) {
      if (const T value = a.values[i + j * shape.rows]; value != T{}) nonzeros.add(i, j, value);
    }
  }
  return to_sparse(context, shape, nonzeros);
}

// Each of these sets every entry of a column-major array.

template <Scalar T>
void expand(const ObjectInfo& shape, const TripletArrays<T>& a, T* dense) {
  std::fill_n(dense, shape.rows * shape.cols, T{});
  for (std::size_t k = 0; k < a.values.size(); ++k)
    dense[a.rows[k] + a.columns[k] * shape.rows] += a.values[k];
}

template <Scalar T>
void expand(const ObjectInfo& shape, const CsrArrays<T>& a, T* dense) {
  std::fill_n(dense, shape.rows * shape.cols, T{});
  for (Index i = 0; i < shape.rows; ++i) {
    for (Index k = a.row_offsets[i]; k < a.row_offsets[i + 1]; ++k)
      dense[i + a.columns[k] * shape.rows] += a.values[k];
  }
}

template <Scalar T>
void expand(const ObjectInfo& /*shape*/, const DenseArray<T>& a, T* dense) {
  std::ranges::copy(a.values, dense);
}

}  // namespace

FileReader::FileReader(const std::string& path, std::optional<ScalarType> petsc_scalar, ReadProgress progress)
    : reader_(std::make_unique<detail::ObjectReader>(path, petsc_scalar, std::move(progress))) {}

FileReader::FileReader(FileReader&&) noexcept = default;
FileReader& FileReader::operator=(FileReader&&) noexcept = default;
FileReader::~FileReader() = default;

std::optional<ObjectInfo> FileReader::next() const { return reader_->next(); }

const std::vector<std::string>& FileReader::warnings() const { return reader_->warnings(); }

template <Scalar T>
SparseMatrix<T> FileReader::read_sparse(const Context& context) {
  const ObjectInfo object = reader_->expect_next();
  if (object.format == FileFormat::number_list) {
    reader_->fail(
        "the file has no %%MatrixMarket banner, and a plain list of numbers is not read as a sparse matrix");
  }
  return std::visit([&](const auto& arrays) { return to_sparse(context, object, arrays); },
                    reader_->read<T>(host_threads(context)));
}

template <Scalar T>
DenseMatrix<T> FileReader::read_dense(const Context& context) {
  const ObjectInfo object = reader_->expect_next();
  if (object.storage == Storage::sparse &&
      object.rows * object.cols - object.stored_entries > max_zeros_to_fill) {
    reader_->fail(
        fmt::format("a sparse {} x {} matrix is too large to read as a dense one", object.rows, object.cols));
  }
  const detail::Contents<T> contents = reader_->read<T>(host_threads(context));
  DenseMatrix<T> matrix(context, object.rows, object.cols);
  std::visit([&](const auto& arrays) { expand(object, arrays, matrix.host_overwrite().data()); }, contents);
  return matrix;
}

template <Scalar T>
Vector<T> FileReader::read_vector(const Context& context) {
  const ObjectInfo object = reader_->expect_next();
  if (object.rows != 1 && object.cols != 1) {
    reader_->fail(
        fmt::format("a vector was expected, but this is a {} x {} matrix", object.rows, object.cols));
  }
  const detail::Contents<T> contents = reader_->read<T>(host_threads(context));
  Vector<T> vector(context, object.rows * object.cols);
  std::visit([&](const auto& arrays) { expand(object, arrays, vector.host_overwrite().data()); }, contents);
  return vector;
}

#define RV_INSTANTIATE(T)                                           \
  template SparseMatrix<T> FileReader::read_sparse(const Context&); \
  template DenseMatrix<T> FileReader::read_dense(const Context&);   \
  template Vector<T> FileReader::read_vector(const Context&);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent
