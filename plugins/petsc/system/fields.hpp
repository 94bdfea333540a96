#pragma once

// PETSc's ways to name fields.

#include <optional>

#include "system/hints.hpp"

namespace resolvent::petsc {

/// Those that the program gave its PC, or else the blocks of a NEST. Failing that, if field split is asked
/// for, those of the DM. Unknowns that none lists become a last field. Collective.
std::vector<Field> fields_of(const HintSources& sources, const RowLayout& unknowns, bool asks_for_split);

/// Those that a program has given to PETSc's field split, which is spoilt by this and must be discarded.
/// There is no answer if one came from PCFieldSplitSetFields(), since PETSc does not tell its components.
std::optional<std::vector<Split>> take_splits_from(PC field_split);

}  // namespace resolvent::petsc
