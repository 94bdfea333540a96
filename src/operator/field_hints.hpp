#pragma once

// The user's fields, as they pass down the tree. Their unknowns are counted from the rank's first. All three
// functions are collective.

#include "distributed/halo_plan.hpp"
#include "resolvent/field.hpp"

namespace resolvent::detail {

/// From global indices. Throws InputError unless the names are good, and each unknown is listed once.
std::vector<Field> checked_fields(std::vector<Field> fields, const RowLayout& layout);

/// On the listed unknowns, numbered by their places in the list. A field with none of them is left out.
std::vector<Field> restricted_fields(const std::vector<Field>& fields, const std::vector<LocalIndex>& part,
                                     const RowLayout& whole);

/// On the rank's unknowns and the plan's ghosts.
std::vector<Field> extended_fields(std::vector<Field> fields, const HaloPlan& plan);

}  // namespace resolvent::detail
