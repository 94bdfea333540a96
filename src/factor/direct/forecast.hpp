#pragma once

#include <vector>

#include "backend/backend.hpp"
#include "resolvent/options.hpp"
#include "sparse/csr.hpp"

namespace resolvent::detail {

/// What a complete factorisation would take.
struct Forecast {
  double entries = 0;        ///< Of L and U. Exact for Cholesky; for LU, pivoting changes it.
  double flops = 0;          ///< In real arithmetic.
  std::vector<Index> order;  ///< The one that it would find for itself, so that it need not.
};

/// For `lu` or `cholesky` with default options. It orders the matrix on the host, and blocks. If the entries
/// pass the limit, both counts are only lower bounds.
template <class V>
Forecast forecast_factors(Backend& backend, const Csr<V>& matrix, Preconditioner kind, double limit);

}  // namespace resolvent::detail
