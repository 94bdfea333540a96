#pragma once

// The names in PETSc's manual, so that one that Resolvent lacks is not taken for a misspelling. Ask only
// about those that the option table does not have.

#include <string_view>

namespace resolvent::detail {

bool is_petsc_option(std::string_view name);
bool is_petsc_value(std::string_view option, std::string_view value);

/// What does the job of that option or value here. Empty if nothing does.
std::string_view substitute_for(std::string_view name);

}  // namespace resolvent::detail
