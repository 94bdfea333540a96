#pragma once

// Matrix Market, Harwell-Boeing, PETSc binary, NumPy, MATLAB and Octave files, tables of numbers, and tar and
// zip archives, gzipped or not. Reading tells the format from the content, and "FILE:NAME" picks one variable
// or member. Every function here blocks, and throws FileError with the name, the place and the cause.
//
// In a distributed context they are collective, and read rows as RowLayout::even splits them.

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "resolvent/dense_matrix.hpp"
#include "resolvent/file_info.hpp"
#include "resolvent/sparse_matrix.hpp"

namespace resolvent {

namespace detail {
class SharedReader;
}

/// Reads a file's matrices and vectors one after another, in one pass. Of named variables or an
/// archive's members, it reads the matrix and then its right-hand side.
///
/// Sparse and dense objects can each be read as the other, and real values as complex ones.
class FileReader {
 public:
  /// A PETSc file does not record its scalar type. Unless it is given, it is the first of f64, f32 and c128
  /// that fits the file's length.
  explicit FileReader(const std::string& path, std::optional<ScalarType> petsc_scalar = {},
                      ReadProgress progress = {});
  /// The same for a context's ranks together. The file may then be a pipe, or on the first rank's node alone.
  /// Having seen next(), that rank may instead read all by itself, into its Context::local().
  FileReader(const Context& context, const std::string& path, std::optional<ScalarType> petsc_scalar = {},
             ReadProgress progress = {});
  FileReader(FileReader&&) noexcept;
  FileReader& operator=(FileReader&&) noexcept;
  ~FileReader();

  /// The object that is read next, if any is left. A file that opens has at least one.
  std::optional<ObjectInfo> next() const;
  /// That object, and all after it.
  std::vector<ObjectInfo> objects_left() const;

  /// The zeros of a dense object are left out. A table must be square.
  template <Scalar T>
  SparseMatrix<T> read_sparse(const Context& context);
  template <Scalar T>
  DenseMatrix<T> read_dense(const Context& context);
  /// The object must have one column or one row.
  template <Scalar T>
  Vector<T> read_vector(const Context& context);

  /// What was odd, though readable, in the objects read so far.
  const std::vector<std::string>& warnings() const;
  /// Whether the file holds what its objects do not: comments, titles, names, index sets or other variables.
  /// It covers the objects read so far.
  bool has_other_content() const;

 private:
  std::unique_ptr<detail::SharedReader> reader_;
};

/// The first object of a file.
template <Scalar T>
SparseMatrix<T> read_sparse(const Context& context, const std::string& path) {
  return FileReader(context, path).read_sparse<T>(context);
}

template <Scalar T>
DenseMatrix<T> read_dense(const Context& context, const std::string& path) {
  return FileReader(context, path).read_dense<T>(context);
}

template <Scalar T>
Vector<T> read_vector(const Context& context, const std::string& path) {
  return FileReader(context, path).read_vector<T>(context);
}

/// The path's ending sets the format: .mtx, .mtx.gz, .petsc, .npy or .npz. The file is written whole or not
/// at all, and reads back to the same bits; so values that are NaN or infinite are refused.
template <Scalar T>
void write(const std::string& path, const SparseMatrix<T>& matrix, const WriteOptions& options = {});
template <Scalar T>
void write(const std::string& path, const DenseMatrix<T>& matrix, const WriteOptions& options = {});
template <Scalar T>
void write(const std::string& path, const Vector<T>& vector, const WriteOptions& options = {});

/// Throws if write() would refuse this path, and changes nothing. Call it before long work.
void check_writable(const std::string& path);

}  // namespace resolvent
