#pragma once

#include <vector>

#include "backend/backend.hpp"
#include "operator/factor_watch.hpp"
#include "resolvent/options.hpp"
#include "sparse/csr.hpp"

namespace resolvent::detail {

/// What a complete factorisation would take.
struct Forecast {
  double entries = 0;        ///< That would be stored, if no pivot is delayed.
  double flops = 0;          ///< In real arithmetic.
  std::vector<Index> order;  ///< The one that it would find for itself, so that it need not.
};

/// For complete factors with default options. It orders the matrix, and blocks.
template <class V>
Forecast forecast_factors(Backend& backend, const Csr<V>& matrix, Preconditioner kind,
                          const FactorWatch& watch = {});

}  // namespace resolvent::detail
