#pragma once

// A file's system in plain arrays, as the peers' interfaces take it.

#include <cmath>
#include <filesystem>
#include <utility>

#include "resolvent/io.hpp"

namespace resolvent::bench {

/// Every peer stops at this relative residual.
constexpr double tolerance = 1e-8;

template <Scalar T>
struct HostMatrix {
  explicit HostMatrix(const SparseMatrix<T>& a)
      : rows(static_cast<int>(a.rows())),
        cols(static_cast<int>(a.cols())),
        columns(a.columns().to_host()),
        values(a.values().to_host()) {
    if (!std::in_range<int>(a.entries())) throw InputError("the peers are timed with 32-bit indices");
    for (const Index offset : a.row_offsets().to_host()) offsets.push_back(static_cast<int>(offset));
  }

  int entries() const { return offsets.back(); }

  int rows;
  int cols;
  std::vector<int> offsets;
  std::vector<int> columns;
  std::vector<T> values;
};

template <Scalar T>
struct HostSystem {
  static HostSystem read(const std::filesystem::path& path) {
    const Context context = Context::cpu();
    FileReader file(path.string());
    return {path.stem().string(), HostMatrix<T>(file.read_sparse<T>(context)),
            file.read_vector<T>(context).to_host()};
  }

  /// ‖b − Ax‖ / ‖b‖.
  double relative_residual(const T* x) const {
    double residual_squares = 0;
    double b_squares = 0;
    for (int row = 0; row < a.rows; ++row) {
      T residual = b[row];
      for (int k = a.offsets[row]; k < a.offsets[row + 1]; ++k) residual -= a.values[k] * x[a.columns[k]];
      residual_squares += std::norm(residual);
      b_squares += std::norm(b[row]);
    }
    return std::sqrt(residual_squares / b_squares);
  }

  std::string name;
  HostMatrix<T> a;
  std::vector<T> b;
};

}  // namespace resolvent::bench
