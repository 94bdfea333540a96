#pragma once

#include "commands.hpp"
#include "output/status_line.hpp"
#include "resolvent/io.hpp"

namespace resolvent::cli {

template <Scalar T>
struct EdgeMesh {
  SparseMatrix<T> gradient;
  DenseMatrix<T> coordinates;
};

/// The files of --gradient and its --coordinates.
class EdgeMeshFiles {
 public:
  /// The request must name them. Throws InputError unless their sizes fit each other and the unknowns.
  EdgeMeshFiles(const Context& context, const SolveRequest& request, Index unknowns, StatusLine& status);

  /// Leaves both on the device, as the matrix is when the clock starts.
  template <Scalar T>
  EdgeMesh<T> read(const Context& context);

 private:
  EdgeMeshPaths paths_;
  FileReader gradient_;
  FileReader coordinates_;
  std::size_t coordinate_objects_ = 0;  // One table, or in a PETSc file a vector for each axis.
};

}  // namespace resolvent::cli
