#pragma once

// The options that start with -resolvent_.

#include <string_view>

#include "options/database.hpp"
#include "resolvent/mpi.hpp"
#include "resolvent/options.hpp"

namespace resolvent::petsc {

struct Settings {
  mpi::Options place;  ///< -resolvent_device and -resolvent_transport
  std::string text;    ///< The others, as Resolvent spells them.
  SolverOptions options;
  /// The object's other options. They are kept, since a program may clear them before it solves.
  std::vector<GivenOption> petscs;

  /// Whether the options name a preconditioner, or imply one.
  bool fixes_preconditioner() const;
  bool has_method_options() const { return text.find(" -ksp_") != std::string::npos; }
  bool asks_the_same_as(const Settings& other) const;
  /// The value of one of PETSc's options, or null.
  const std::string* petscs_value(std::string_view name) const;
};

/// Reads the options under the object's prefix, and marks ours as used.
Settings read_settings(PetscObject object);

/// Throws InputError if they are wrong, or are among those that only PETSc's options may set.
SolverOptions solver_options(const std::string& text);

}  // namespace resolvent::petsc
