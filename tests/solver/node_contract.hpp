#pragma once

// What every method and preconditioner in the tables promises as a node, alone and inside each kind of
// parent.

#include "resolvent/row_layout.hpp"

namespace resolvent::testing {

inline constexpr Index contract_rows = 108;

/// Each case runs in the four scalar types.
void expect_contract_of_preconditioners(const RowLayout& layout);
void expect_contract_of_inner_methods(const RowLayout& layout);

}  // namespace resolvent::testing
