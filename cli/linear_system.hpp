#pragma once

#include <optional>
#include <variant>

#include "commands.hpp"
#include "resolvent/io.hpp"

namespace resolvent::cli {

template <Scalar T>
struct LinearSystem {
  using Matrix = std::variant<SparseMatrix<T>, DenseMatrix<T>>;

  Matrix matrix;  ///< Dense if it is to be factorised.
  DenseMatrix<T> rhs;
  std::optional<DenseMatrix<T>> guess;
  std::string rhs_source;  ///< In words, for the report.
};

/// The files that a solve names. All are opened before any is read, so that a wrong name or size costs no
/// time.
class SystemFiles {
 public:
  explicit SystemFiles(const SolveRequest& request);

  /// Single precision if the matrix and the right-hand side are, and complex if any file is.
  ScalarType scalar_type() const;

  template <Scalar T>
  LinearSystem<T> read(const Context& context) &&;

 private:
  bool is_for_direct_solve() const;

  template <Scalar T>
  std::optional<DenseMatrix<T>> read_guess(const Context& context, Index rows, Index cols);

  SolveRequest request_;
  FileReader matrix_;
  std::optional<FileReader> rhs_;
  std::optional<FileReader> guess_;
};

}  // namespace resolvent::cli
