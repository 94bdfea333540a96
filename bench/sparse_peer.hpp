#pragma once

#include <memory>

#include "resolvent/sparse_matrix.hpp"

namespace resolvent::bench {

/// Another library's sparse matrix, with vectors of its own.
class SparsePeer {
 public:
  virtual ~SparsePeer() = default;

  /// One product with b, at the library's best setting.
  virtual double product_seconds() = 0;
  /// A b, as that product gave it.
  virtual Vector<double> product() = 0;
  /// One iteration of CG with Jacobi, out of this many.
  virtual double cg_seconds(int iterations) = 0;
};

/// cuSPARSE's product; CG is the textbook's, from cuSPARSE and cuBLAS calls.
std::unique_ptr<SparsePeer> make_cusparse_peer(const SparseMatrix<double>& a, const Vector<double>& b);
std::unique_ptr<SparsePeer> make_eigen_peer(const SparseMatrix<double>& a, const Vector<double>& b);

}  // namespace resolvent::bench
