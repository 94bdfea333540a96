#pragma once

// The options that start with -resolvent_.

#include <optional>

#include "errors.hpp"
#include "resolvent/mpi.hpp"
#include "resolvent/options.hpp"

namespace resolvent::petsc {

struct Settings {
  mpi::Options place;  ///< -resolvent_device and -resolvent_transport
  SolverOptions options;
  std::string text;  ///< All that was given, without the prefix.

  /// Whether the options name a preconditioner, or imply one.
  bool fixes_preconditioner() const;
};

/// Reads the options under the object's prefix, and marks them as used.
Settings read_settings(PetscObject object);

/// The value of an option under the object's prefix, if it is given. That of a flag is empty.
std::optional<std::string> option_of(PetscObject object, const std::string& name);

/// Puts one name in place of another in the options database, under the object's prefix.
void rename_option(PetscObject object, const std::string& from, const std::string& to);

}  // namespace resolvent::petsc
