#pragma once

namespace resolvent::detail {

/// So many dense constraints hold the mean motion of two solids. Up to that many are treated one by one.
inline constexpr int most_dense_constraints = 12;

}  // namespace resolvent::detail
