#include "edge_mesh_files.hpp"

#include <fmt/core.h>

#include "column_file.hpp"
#include "output/messages.hpp"
#include "resolvent/error.hpp"

namespace resolvent::cli {

EdgeMeshFiles::EdgeMeshFiles(const Context& context, const SolveRequest& request, Index unknowns,
                             StatusLine& status)
    : paths_(request.edge_mesh.value()),
      gradient_(context, paths_.gradient, request.file_scalar, status.reading(paths_.gradient)),
      coordinates_(context, paths_.coordinates, request.file_scalar, status.reading(paths_.coordinates)) {
  const ObjectInfo gradient = *gradient_.next();
  if (gradient.rows != unknowns) {
    throw InputError(
        fmt::format("{}: the gradient is {} x {}, but needs a row for each of the matrix's {} unknowns",
                    paths_.gradient, gradient.rows, gradient.cols, unknowns));
  }
  const std::vector<ObjectInfo> objects = coordinates_.objects_left();
  Index axes = 0;
  for (const ObjectInfo& object : objects) {
    if (object.rows != gradient.cols) break;
    axes += object.cols;
    ++coordinate_objects_;
    if (object.format != FileFormat::petsc_binary) break;
  }
  if (axes < 2 || axes > 3) {
    throw InputError(fmt::format(
        "{}: the coordinates are {} x {}, but need a row for each of the gradient's {} vertices, and 2 or 3 "
        "columns",
        paths_.coordinates, objects.front().rows, std::max(axes, objects.front().cols), gradient.cols));
  }
}

template <Scalar T>
EdgeMesh<T> EdgeMeshFiles::read(const Context& context) {
  SparseMatrix<T> gradient = gradient_.read_sparse<T>(context);
  DenseMatrix<T> coordinates = read_columns<T>(context, coordinates_, coordinate_objects_, gradient.cols());
  print_warnings(gradient_);
  print_warnings(coordinates_);
  gradient.local_block().values().device_read();
  coordinates.device_read();
  return {std::move(gradient), std::move(coordinates)};
}

template EdgeMesh<float> EdgeMeshFiles::read(const Context&);
template EdgeMesh<double> EdgeMeshFiles::read(const Context&);
template EdgeMesh<std::complex<float>> EdgeMeshFiles::read(const Context&);
template EdgeMesh<std::complex<double>> EdgeMeshFiles::read(const Context&);

}  // namespace resolvent::cli
