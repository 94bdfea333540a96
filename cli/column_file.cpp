#include "column_file.hpp"

namespace resolvent::cli {

bool holds_columns(const ObjectInfo& object) {
  return object.storage == Storage::dense || object.format != FileFormat::petsc_binary;
}

Index columns_given(const ObjectInfo& object, Index rows) {
  if (object.rows == rows) return object.cols;
  return object.rows == 1 && object.cols == rows ? 1 : 0;
}

template <Scalar T>
DenseMatrix<T> read_columns(const Context& context, FileReader& file, std::size_t objects, Index rows) {
  if (objects == 1 && file.next()->rows == rows) return file.read_dense<T>(context);
  std::vector<ObjectInfo> parts = file.objects_left();
  parts.resize(objects);
  Index cols = 0;
  for (const ObjectInfo& part : parts) cols += columns_given(part, rows);
  DenseMatrix<T> all(context, rows, cols);
  Index filled = 0;
  for (const ObjectInfo& part : parts) {
    if (part.rows != rows) {
      all.column(filled++).copy_from(file.read_vector<T>(context));
      continue;
    }
    const DenseMatrix<T> columns = file.read_dense<T>(context);
    for (Index j = 0; j < columns.cols(); ++j) all.column(filled++).copy_from(columns.column(j));
  }
  return all;
}

template DenseMatrix<float> read_columns(const Context&, FileReader&, std::size_t, Index);
template DenseMatrix<double> read_columns(const Context&, FileReader&, std::size_t, Index);
template DenseMatrix<std::complex<float>> read_columns(const Context&, FileReader&, std::size_t, Index);
template DenseMatrix<std::complex<double>> read_columns(const Context&, FileReader&, std::size_t, Index);

}  // namespace resolvent::cli
