#include "io/object_writer.hpp"

#include <algorithm>

#include "io/matrix_market/matrix_market_writer.hpp"
#include "io/numpy/numpy_writer.hpp"
#include "io/petsc/petsc_writer.hpp"
#include "resolvent/file_info.hpp"

namespace resolvent::detail {

namespace {

FileFormat format_named_by(const std::string& path) {
  if (path.ends_with(".mtx") || path.ends_with(".mtx.gz")) return FileFormat::matrix_market;
  if (path.ends_with(".petsc")) return FileFormat::petsc_binary;
  if (path.ends_with(".npy") || path.ends_with(".npz")) return FileFormat::numpy;
  fail_to_write(path, "the name must end in .mtx, .mtx.gz, .petsc, .npy or .npz, which sets the format");
}

Packing packing_named_by(const std::string& path) {
  return path.ends_with(".gz") ? Packing::gzip : path.ends_with(".npz") ? Packing::zip : Packing::none;
}

template <Scalar T>
bool all_finite(std::span<const T> values) {
  return std::ranges::all_of(values, [](T value) { return is_finite(to_native(value)); });
}

}  // namespace

void check_output_path(const std::string& path) {
  format_named_by(path);
  const SharedOutput never_committed(Communicator::alone(), path, packing_named_by(path));
}

template <class Output>
void write_object(const std::string& path, const Output& object, const Communicator& ranks) {
  const FileFormat format = format_named_by(path);
  SharedOutput file(ranks, path, packing_named_by(path));
  if (!ranks.all(all_finite(object.values)))
    file.fail("a value is NaN or infinite, so the file could not be read back");
  if (format == FileFormat::matrix_market) {
    write_matrix_market(file, object);
  } else if (object.options.symmetry != Symmetry::general || object.options.field != ValueField::automatic) {
    file.fail("only a Matrix Market file has a symmetry or a field");
  } else {
    format == FileFormat::numpy ? write_numpy(file, object) : write_petsc(file, object);
  }
  file.commit();
}

#define RV_INSTANTIATE(T)                                                                      \
  template void write_object(const std::string&, const SparseOutput<T>&, const Communicator&); \
  template void write_object(const std::string&, const DenseOutput<T>&, const Communicator&);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
