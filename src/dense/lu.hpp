#pragma once

#include "dense/factors.hpp"

namespace resolvent::detail {

/// P A = L U with partial pivoting. Blocks.
template <class T>
std::shared_ptr<const Factors<T>> lu_factors_of(const DenseMatrix<T>& a);

}  // namespace resolvent::detail
