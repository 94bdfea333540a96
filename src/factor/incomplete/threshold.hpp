#pragma once

#include "factor/incomplete/host_factors.hpp"
#include "operator/factor_watch.hpp"

namespace resolvent::detail::host {

/// Saad's ILUT. An entry of L or U is dropped if it is below drop_tolerance times the
/// 2-norm of its row of A. Both have A's units, so the rule does not depend on how the rows are scaled. In
/// each of L and U, a row then keeps its largest entries: max_row_fill more than A has there, or all if that
/// is negative. Throws FactorisationError for a pivot lost to cancellation, or a value that is not finite.
///
/// With a pivot threshold it is his ILUTP: a pivot below that share of the largest entry in its row of U
/// gives way to that entry. A row that dropping has left with no pivot at all then gets a small one.
template <class T>
Factors<T> threshold_factors(PatternView pattern, std::span<const T> values, const Order& order,
                             double drop_tolerance, Index max_row_fill, const FactorWatch& watch = {},
                             double pivot_threshold = 0);

}  // namespace resolvent::detail::host
