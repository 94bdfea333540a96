#pragma once

// What every method and preconditioner in the tables promises as a node, alone and inside each kind of
// parent.

#include "resolvent/row_layout.hpp"

namespace resolvent::testing {

inline constexpr Index contract_rows = 108;

/// With `all_scalars` each case runs in the four scalar types, and else in one after the other.
void expect_contract_of_preconditioners(const RowLayout& layout, bool all_scalars);
void expect_contract_of_inner_methods(const RowLayout& layout, bool all_scalars);

}  // namespace resolvent::testing
