#pragma once

// PETSc's options database, as one object sees it. Names start with a dash, and leave out the object's
// prefix.

#include <petscsys.h>

#include <optional>
#include <string>
#include <vector>

namespace resolvent::petsc {

struct GivenOption {
  std::string name;   ///< In lower case, since PETSc's names ignore case.
  std::string value;  ///< Empty for a flag.
  friend bool operator==(const GivenOption&, const GivenOption&) = default;
};

/// All that start with the object's prefix. It marks none as used, and gives only the first word of a value.
std::vector<GivenOption> options_of(PetscObject object);

/// The value of an option, if it is given. That marks it as used.
std::optional<std::string> option_of(PetscObject object, const std::string& name);

/// The name as the user writes it.
std::string with_prefix(PetscObject object, const std::string& name);

}  // namespace resolvent::petsc
