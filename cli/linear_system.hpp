#pragma once

#include <optional>
#include <variant>

#include "commands.hpp"
#include "edge_mesh_files.hpp"
#include "output/status_line.hpp"
#include "resolvent/io.hpp"

namespace resolvent::cli {

template <Scalar T>
struct LinearSystem {
  using Matrix = std::variant<SparseMatrix<T>, DenseMatrix<T>>;

  Matrix matrix;  ///< Dense if it is to be factorised.
  DenseMatrix<T> rhs;
  std::optional<DenseMatrix<T>> guess;
  std::optional<DenseMatrix<T>> hints;  ///< For multigrid: the coordinates, or the near null space.
  std::string rhs_source;               ///< In words, for the report.
  std::optional<EdgeMesh<T>> edge_mesh;
  std::optional<SparseMatrix<T>> schur_matrix;
  std::vector<std::string> description;  ///< Lines for the report, if the program assembled the system.
  std::optional<DenseMatrix<T>> exact_solution;  ///< One column.
};

/// Solves and reports as the command `solve` does.
ExitStatus solve_assembled(const SolveRequest& request, LinearSystem<double> system, StatusLine& status);

/// The files that a solve names. All are opened before any is read, so that a wrong name or size costs no
/// time.
class SystemFiles {
 public:
  /// The context gives the ranks that share the files.
  SystemFiles(const Context& context, const SolveRequest& request, StatusLine& status);

  /// Single precision if the matrix and the right-hand side are, and complex if any file is.
  ScalarType scalar_type() const;

  /// With all right-hand sides, as far as the headers tell.
  double multiply_adds_in_a_product() const;

  /// Why the system cannot be split among the context's ranks, if it cannot. The first then reads it alone.
  std::optional<std::string> obstacle_to_splitting(const Context& context) const;

  template <Scalar T>
  LinearSystem<T> read(const Context& context) &&;

 private:
  /// Which objects of a file hold some columns.
  struct Selection {
    std::size_t passed_over = 0;
    std::size_t count = 0;
    Index columns = 0;
  };

  /// The matrix as it is solved with, before it is read.
  ObjectInfo system_shape() const;
  bool is_for_direct_solve() const;
  const FileReader& rhs_file() const { return rhs_ ? *rhs_ : matrix_; }
  Selection select_rhs() const;
  void report_unread_objects() const;

  template <Scalar T>
  std::optional<DenseMatrix<T>> read_guess(const Context& context, Index rows, Index cols);

  SolveRequest request_;
  StatusLine& status_;
  FileReader matrix_;
  std::optional<FileReader> rhs_;
  std::optional<FileReader> guess_;
  std::optional<FileReader> hints_;
  std::optional<FileReader> schur_matrix_;
  std::optional<EdgeMeshFiles> edge_mesh_;
  Selection rhs_objects_;  // Counted from the start of their file.
  bool output_replaces_guess_ = false;
};

}  // namespace resolvent::cli
